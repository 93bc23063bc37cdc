import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { Problem } from '@charter/contracts';
import { readWrappingKeys } from './key-files.ts';
import type { Kind, SealedRow } from './rows.ts';

const NONCE = 12;
const TAG = 16;

/** The keys of one key file, which seal one kind of row. */
export class Keyring {
  private readonly dir: string;
  private readonly kind: Kind;
  #keys = new Map<string, Buffer>();

  constructor(dir: string, kind: Kind) {
    this.dir = dir;
    this.kind = kind;
    this.reload();
  }

  get newest(): string {
    return this.#keys.keys().next().value!;
  }

  /** Takes up a rotation, so that a running process stops sealing with the old key. */
  reload(): void {
    const idOf = (key: Buffer): string => createHmac('sha256', key).update('id').digest('hex').slice(0, 16);
    this.#keys = new Map(readWrappingKeys(this.dir, `${this.kind}.key`).map((key) => [idOf(key), key]));
  }

  require(wrapper: string): void {
    if (!this.#keys.has(wrapper)) this.reload();
    if (this.#keys.has(wrapper)) return;
    throw new Problem(
      'internal',
      `${join(this.dir, `${this.kind}.key`)} lacks key ${wrapper}, which the vault's data is encrypted under. ` +
        'Restore the key file that belongs with this data. Nothing has been erased.',
    );
  }

  /** The id is authenticated too, so that one row's value cannot pass for another's. */
  seal(id: string, plain: Buffer): SealedRow {
    const wrapper = this.newest;
    const nonce = randomBytes(NONCE);
    const cipher = createCipheriv('aes-256-gcm', this.#keys.get(wrapper)!, nonce).setAAD(Buffer.from(id));
    const value = Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
    return { kind: this.kind, id, wrapper, value };
  }

  open({ id, wrapper, value }: SealedRow): Buffer {
    this.require(wrapper);
    try {
      const cipher = createDecipheriv('aes-256-gcm', this.#keys.get(wrapper)!, value.subarray(0, NONCE));
      cipher.setAAD(Buffer.from(id)).setAuthTag(value.subarray(-TAG));
      return Buffer.concat([cipher.update(value.subarray(NONCE, -TAG)), cipher.final()]);
    } catch {
      throw new Problem('internal', `The vault's entry for ${id} is damaged. Restore it from a backup.`);
    }
  }
}
