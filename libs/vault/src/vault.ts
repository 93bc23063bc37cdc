import { Problem } from '@charter/contracts';
import type { ContentKeys } from '@charter/event-log';
import { WrappedKeys } from './content-keys.ts';
import { Keyring } from './keyring.ts';
import { KINDS, PAGE, Rows, type Connection, type Kind, type Row } from './rows.ts';
import { Secrets, type SecretOptions } from './secrets.ts';

/** A row as JSON, still encrypted. `value` is base64, or null for a destroyed key. */
export interface DumpedRow {
  kind: Kind;
  id: string;
  wrapper: string | null;
  value: string | null;
}

/** Holds what the log cannot give back: content keys and secrets, each encrypted under a key file. */
export class Vault {
  private readonly connection: Connection;
  private readonly rows: Rows;
  /** The keys that sealed content keys when the vault was opened. */
  private contentWrappers: string[];
  private readonly watched: Secrets[] = [];

  constructor(connection: Connection, contentWrappers: string[]) {
    this.connection = connection;
    this.rows = new Rows(connection);
    this.contentWrappers = contentWrappers;
  }

  /** Fails at once if `content.key` cannot open everything that is stored. */
  contentKeys(keysDir: string): ContentKeys {
    const ring = new Keyring(keysDir, 'content');
    for (const wrapper of this.contentWrappers) ring.require(wrapper);
    return new WrappedKeys(this.rows, ring);
  }

  async secrets(options: SecretOptions): Promise<Secrets> {
    const ring = options.stored === false ? undefined : new Keyring(options.keysDir, 'secrets');
    const secrets = new Secrets(this.rows, ring, options);
    await secrets.watch();
    this.watched.push(secrets);
    return secrets;
  }

  /** Seals stored values again under the newest key, while services run. Gives how many it changed. */
  async rewrap(keysDir: string, kind: Kind): Promise<number> {
    const ring = new Keyring(keysDir, kind);
    let changed = 0;
    for await (const page of this.rows.pages(kind)) {
      const pairs = page.flatMap((row) =>
        row.value && row.wrapper !== ring.newest
          ? [{ old: row, next: ring.seal(row.id, ring.open(row)) }]
          : [],
      );
      if (pairs.length > 0) changed += await this.rows.reseal(kind, pairs);
    }
    if (kind === 'content') this.contentWrappers = await this.rows.wrappers(kind);
    return changed;
  }

  /** Fails unless the folder's keys open everything that is stored. */
  async requireKeys(keysDir: string): Promise<void> {
    for (const kind of KINDS) {
      const ring = new Keyring(keysDir, kind);
      for (const wrapper of await this.rows.wrappers(kind)) ring.require(wrapper);
    }
  }

  /** For a backup, dump the log first: the vault then holds a key for every event in it. */
  async *dump(): AsyncGenerator<DumpedRow> {
    for (const kind of KINDS) {
      for await (const page of this.rows.pages(kind)) {
        for (const { id, wrapper, value } of page)
          yield { kind, id, wrapper, value: value && value.toString('base64') };
      }
    }
  }

  /** Adds dumped rows, and gives their number. It is safe to repeat, and never revives a destroyed key. */
  async load(dumped: AsyncIterable<DumpedRow> | Iterable<DumpedRow>): Promise<number> {
    let count = 0;
    let page: Row[] = [];
    for await (const { kind, id, wrapper, value } of dumped) {
      count++;
      if (!KINDS.includes(kind) || !id || !wrapper !== !value) {
        throw new Problem('invalid', `Row ${count} of the vault's dump is damaged. Use another backup.`);
      }
      if (page.length === PAGE || (page[0] && page[0].kind !== kind)) {
        await this.loadPage(page);
        page = [];
      }
      page.push({ kind, id, wrapper, value: value && Buffer.from(value, 'base64') } as Row);
    }
    if (page.length > 0) await this.loadPage(page);
    this.contentWrappers = await this.rows.wrappers('content');
    return count;
  }

  async ping(): Promise<void> {
    await this.rows.find('content', ['']);
  }

  async close(): Promise<void> {
    await Promise.all(this.watched.map((secrets) => secrets.stop()));
    await this.connection.close();
  }

  private async loadPage(page: Row[]): Promise<void> {
    const wanted = new Map(page.map((row) => [row.id, row]));
    for (const { id, value } of await this.rows.find(page[0]!.kind, [...wanted.keys()])) {
      if (value && wanted.get(id)!.value?.equals(value) === false) {
        throw new Problem('conflict', `This vault holds another value for ${id}. Load into an empty vault.`);
      }
    }
    await this.rows.insert(page);
    const tombstones = page.filter(({ value }) => !value);
    if (tombstones.length > 0) await this.rows.replace(tombstones);
  }
}

/** Opens `sqlite:PATH`, or the schema `charter_vault` of a `postgres://` database. */
export async function openVault(url: string): Promise<Vault> {
  const connection = await connect(url);
  try {
    return new Vault(connection, await new Rows(connection).wrappers('content'));
  } catch (error) {
    await connection.close();
    throw error;
  }
}

async function connect(url: string): Promise<Connection> {
  if (/^sqlite:./.test(url)) return (await import('./sqlite.ts')).connectSqlite(url.slice('sqlite:'.length));
  if (/^postgres(ql)?:\/\//.test(url)) return (await import('./postgres.ts')).connectPostgres(url);
  throw new Problem('invalid', 'The URL of the vault must be sqlite:PATH or start with postgres://.');
}
