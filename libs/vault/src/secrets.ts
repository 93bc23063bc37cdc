import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Problem } from '@charter/contracts';
import { logger } from '@charter/telemetry';
import { MIN_SECRET_LENGTH } from './encodings.ts';
import type { Keyring } from './keyring.ts';
import { Redactor } from './redactor.ts';
import type { Rows } from './rows.ts';

export type SecretSource = 'environment' | 'folder' | 'vault' | 'missing';

export interface SecretOptions {
  keysDir: string;
  env: Record<string, string | undefined>;
  /** Holds one file for each secret, named after it. */
  folder?: string;
  /** False leaves the vault's secrets alone, so that their key file is not needed. */
  stored?: boolean;
}

const PREFIX = 'CHARTER_SECRET_';
const REFRESH_MS = 1_000;

/** Variables cannot tell `crm-token` from `CRM_TOKEN`, so no source does. */
const canonical = (name: string): string => name.toLowerCase().replaceAll('_', '-');

/** Editors and `echo` add a byte-order mark or a last line break, which are never part of a secret. */
function tidy(entries: [string, string | undefined][]): Map<string, string> {
  return new Map(
    entries.flatMap(([name, value]) => (value?.trim() ? [[canonical(name), value.trim()]] : [])),
  );
}

/** Secrets by name: from the environment, else from a mounted folder, else from the vault. */
export class Secrets {
  readonly redactor = new Redactor();
  private readonly rows: Rows;
  private readonly ring: Keyring | undefined;
  private readonly folder: string | undefined;
  readonly #values: Record<Exclude<SecretSource, 'missing'>, Map<string, string>>;
  private refreshing: Promise<void> = Promise.resolve();
  private queued: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private watching = false;
  private readonly listeners: (() => void)[] = [];

  constructor(rows: Rows, ring: Keyring | undefined, { env, folder }: SecretOptions) {
    this.rows = rows;
    this.ring = ring;
    this.folder = folder;
    const variables = Object.entries(env).filter(([name]) => name.startsWith(PREFIX));
    const environment = tidy(variables.map(([name, value]) => [name.slice(PREFIX.length), value]));
    this.#values = { environment, folder: new Map(), vault: new Map() };
  }

  /** A name that is not known is looked up afresh, because another replica may have only just set it. */
  async get(name: string): Promise<string | undefined> {
    if (this.sourceOf(name) === 'missing') await this.refresh();
    const source = this.sourceOf(name);
    return source === 'missing' ? undefined : this.#values[source].get(canonical(name));
  }

  async require(name: string): Promise<string> {
    const value = await this.get(name);
    if (value !== undefined) return value;
    throw new Problem(
      'upstream',
      `The secret ${name} has no value. An executive can run \`charter secret set ${name}\`.`,
    );
  }

  async set(name: string, given: string): Promise<void> {
    if (!this.ring) throw new Error('This process has no key to store secrets with');
    const value = given.trim().toWellFormed();
    if (value.length < MIN_SECRET_LENGTH) {
      throw new Problem(
        'invalid',
        `A secret needs at least ${MIN_SECRET_LENGTH} characters, or it cannot be told from ordinary text and redacted.`,
      );
    }
    await this.refresh();
    this.refuseIfShadowed(name);
    this.redactor.conceal(value);
    this.ring.reload();
    await this.rows.replace([this.ring.seal(canonical(name), Buffer.from(value))]);
    await this.refresh();
  }

  async delete(name: string): Promise<void> {
    const removed = await this.rows.remove('secrets', canonical(name));
    await this.refresh();
    if (removed) return;
    this.refuseIfShadowed(name);
    throw new Problem('not-found', `No secret is named ${name}. "charter secret list" shows them all.`);
  }

  /** The wanted names, and every other secret that has a value. */
  async list(wantedNames: Iterable<string>): Promise<{ name: string; source: SecretSource }[]> {
    await this.refresh();
    const wanted = new Set(wantedNames);
    const covered = new Set([...wanted].map(canonical));
    const held = Object.values(this.#values).flatMap((values) => [...values.keys()]);
    const names = new Set([...wanted, ...held.filter((name) => !covered.has(name))]);
    return [...names].sort().map((name) => ({ name, source: this.sourceOf(name) }));
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** Loads the secrets and keeps them fresh. While a source cannot be read, its last values stand. */
  async watch(): Promise<void> {
    await this.refresh();
    for (const [name, value] of [...this.#values.environment, ...this.#values.folder]) {
      if (value.length >= MIN_SECRET_LENGTH) continue;
      logger.warn(
        `Secret ${name} is so short that ordinary text may be taken for it and redacted or refused`,
      );
    }
    this.watching = true;
    this.refreshLater(false);
  }

  async stop(): Promise<void> {
    this.watching = false;
    clearTimeout(this.timer);
    await this.refreshing;
  }

  private refreshLater(failing: boolean): void {
    if (!this.watching) return;
    this.timer = setTimeout(() => {
      this.refresh().then(
        () => this.refreshLater(false),
        (err: unknown) => {
          if (!failing) logger.warn({ err }, 'Secrets could not be read again, so their last values stand');
          this.refreshLater(true);
        },
      );
    }, REFRESH_MS).unref();
  }

  /** Reads run in turn, so that an older one never overwrites a newer one. Callers share the next to begin. */
  private refresh(): Promise<void> {
    this.queued ??= this.refreshing.then(async () => {
      this.queued = undefined;
      const reads = [this.take('folder', readFolder(this.folder)), this.take('vault', this.readVault())];
      await Promise.allSettled(reads);
      await Promise.all(reads);
    });
    this.refreshing = this.queued.catch(() => {});
    return this.queued;
  }

  private async take(source: 'folder' | 'vault', read: Promise<Map<string, string>>): Promise<void> {
    const before = this.#values[source];
    this.#values[source] = await read;
    this.redactor.concealCurrent(Object.values(this.#values).flatMap((values) => [...values.values()]));
    if (!isDeepStrictEqual(before, this.#values[source])) for (const listener of this.listeners) listener();
  }

  private async readVault(): Promise<Map<string, string>> {
    const values = new Map<string, string>();
    if (!this.ring) return values;
    for await (const page of this.rows.pages('secrets')) {
      for (const row of page) if (row.value) values.set(row.id, this.ring.open(row).toString());
    }
    return values;
  }

  private sourceOf(name: string): SecretSource {
    const sources = ['environment', 'folder', 'vault'] as const;
    return sources.find((source) => this.#values[source].has(canonical(name))) ?? 'missing';
  }

  private refuseIfShadowed(name: string): void {
    const source = this.sourceOf(name);
    if (source !== 'environment' && source !== 'folder') return;
    const place =
      source === 'folder' ? 'the mounted secrets folder' : PREFIX + name.toUpperCase().replaceAll('-', '_');
    throw new Problem('conflict', `Secret ${name} comes from ${place}. Change or remove it there.`);
  }
}

/** Follows links and skips hidden entries, which is how Kubernetes lays out a mounted Secret. */
async function readFolder(folder: string | undefined): Promise<Map<string, string>> {
  if (!folder) return new Map();
  const names = await readdir(folder).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Problem(
      'unavailable',
      `The secrets folder ${folder} cannot be read (${code}). Check its mount.`,
    );
  });
  const read = async (name: string): Promise<[string, string | undefined]> => {
    const path = join(folder, name);
    try {
      return [name, (await stat(path)).isFile() ? await readFile(path, 'utf8') : undefined];
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [name, undefined];
      throw error;
    }
  };
  return tidy(await Promise.all(names.filter((name) => !name.startsWith('.')).map(read)));
}
