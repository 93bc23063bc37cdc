import { createCipheriv, createDecipheriv, hash, randomFillSync } from 'node:crypto';

/** Holds the keys that content is encrypted under. Destroying one erases that content. */
export abstract class ContentKeys {
  /** A 32-byte key for writing, made durable first if it is new. */
  abstract ensure(id: string): Promise<Buffer>;
  /** The key for reading, or nothing once any process has destroyed it. */
  abstract find(id: string): Promise<Buffer | undefined>;
  abstract destroy(id: string): Promise<void>;

  /** `find` for each id, in order. */
  findAll(ids: string[]): Promise<(Buffer | undefined)[]> {
    return Promise.all(ids.map((id) => this.find(id)));
  }
}

const NONCE = 12;
const SALT = 16;
const TAG = 16;

const pool = Buffer.alloc((NONCE + SALT) * 256);
let used = pool.length;

/** Valid until the next call. Asking the system for each event's few bytes costs more than encrypting it. */
function nonceAndSalt(): Buffer {
  if (used === pool.length) {
    randomFillSync(pool);
    used = 0;
  }
  return pool.subarray(used, (used += NONCE + SALT));
}

/** Encrypts salt and JSON as `nonce | ciphertext | tag`. The digest commits to the same salt and JSON. */
export function sealContent(key: Buffer, content: unknown): { bytes: Buffer; digest: string } {
  const random = nonceAndSalt();
  const nonce = random.subarray(0, NONCE);
  const json = JSON.stringify(content);
  const plain = Buffer.allocUnsafe(SALT + Buffer.byteLength(json));
  random.copy(plain, 0, NONCE);
  plain.write(json, SALT);
  const cipher = createCipheriv('aes-256-gcm', key, nonce);
  return {
    bytes: Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]),
    digest: hash('sha256', plain, 'base64url'),
  };
}

function decrypt(key: Buffer, bytes: Buffer): Buffer {
  const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, NONCE));
  decipher.setAuthTag(bytes.subarray(-TAG));
  return Buffer.concat([decipher.update(bytes.subarray(NONCE, -TAG)), decipher.final()]);
}

export function openContent(key: Buffer, bytes: Buffer, digest: string): unknown {
  const plain = decrypt(key, bytes);
  if (hash('sha256', plain, 'base64url') !== digest) throw new Error('Content does not match its commitment');
  return JSON.parse(plain.toString('utf8', SALT));
}

/** What lets someone else check content against its commitment. The salt is in base64url. */
export function discloseContent(key: Buffer, bytes: Buffer): { salt: string; json: string } {
  const plain = decrypt(key, bytes);
  return { salt: plain.toString('base64url', 0, SALT), json: plain.toString('utf8', SALT) };
}
