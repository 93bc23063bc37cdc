import { createPublicKey, type KeyObject } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { PEM, readStatement, type Checkpoint, type Signed } from '@charter/proofs';
import { EXIT, Failure } from '../exit.ts';

const PIECE = 256 * 1024;

/** A file's text, in pieces. A Windows shell saves what it redirects as UTF-16. */
async function* textOf(path: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of createReadStream(path, { highWaterMark: PIECE }) as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8');
      yield decoder.decode(bytes, { stream: true });
    }
  } catch (error) {
    throw new Failure(`${path} cannot be read (${(error as NodeJS.ErrnoException).code}).`, EXIT.usage);
  }
}

/** Opens the file once, so that it may be a pipe. `pieces` begins with the opening. */
export async function peek(path: string): Promise<{ opening: string; pieces: AsyncIterable<string> }> {
  const rest = textOf(path);
  const opening = ((await rest.next()).value as string | undefined) ?? '';
  async function* pieces(): AsyncGenerator<string> {
    yield opening;
    yield* rest;
  }
  return { opening, pieces: pieces() };
}

export async function readKeys(path: string): Promise<KeyObject[]> {
  // `audit key --json` holds the same blocks, with their line breaks escaped.
  const blocks = (await peek(path)).opening.replaceAll('\\n', '\n').match(PEM) ?? [];
  try {
    const keys = blocks.map((block) => createPublicKey(block));
    if (keys.length > 0 && keys.every((key) => key.asymmetricKeyType === 'ed25519')) return keys;
  } catch {
    // Damaged, which is refused below.
  }
  throw new Failure(
    `${path} does not hold an Ed25519 public key in PEM form. \`charter audit key\` prints one.`,
    EXIT.usage,
  );
}

/** The checkpoint of a checkpoint file, a receipt or an export. */
export async function readCheckpoint(path: string): Promise<{ signed: Signed; size: number }> {
  let ending = '';
  for await (const piece of textOf(path)) ending = ending.slice(-PIECE) + piece;
  try {
    const [object] = /\{[^]*?"signature":\s*"[\w-]+"\s*\}/.exec(
      ending.slice(ending.lastIndexOf('"checkpoint":')),
    )!;
    const signed = JSON.parse(object) as Signed;
    return { signed, size: readStatement<Checkpoint>(signed, 'checkpoint').size };
  } catch {
    throw new Failure(
      `${path} holds no checkpoint. Give an export, a receipt, or what \`charter audit checkpoint\` printed.`,
      EXIT.usage,
    );
  }
}
