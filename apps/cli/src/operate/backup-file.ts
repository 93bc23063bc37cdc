import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { Problem } from '@charter/contracts';
import type { StoredRecord } from '@charter/event-log';
import type { Bookmark } from '@charter/read-models';
import type { DumpedRow, KeyTexts } from '@charter/vault';

export const FORMAT = 'charter-backup/1';

/** A backup is gzipped JSON Lines: the header, the log in order, bookmarks, the vault's rows, the keys. */
export type Line =
  | { format: typeof FORMAT; id: string; at: string }
  | { record: Omit<StoredRecord, 'content'> & { content?: string } }
  | { bookmarks: Bookmark[] }
  | { row: DumpedRow }
  | { keys: KeyTexts };

/** JSON leaves these as they are, but readline takes them for line breaks. */
const SEPARATORS = /[\u2028\u2029]/g;
const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16)}`;

export function writeLines(lines: AsyncIterable<Line>, to: Writable): Promise<void> {
  async function* text(): AsyncGenerator<string> {
    for await (const line of lines) yield `${JSON.stringify(line).replace(SEPARATORS, escaped)}\n`;
  }
  return pipeline(Readable.from(text(), { objectMode: false }), createGzip({ level: 1 }), to);
}

export function unusable(cause: string): Problem {
  return new Problem('invalid', `This is not a whole backup that this release can restore: ${cause}.`);
}

/** Gzip's checksum finds damage and a missing end, but only once the last line has been read. */
export async function* readLines(file: string): AsyncGenerator<Line> {
  const input = createGunzip();
  const reading = pipeline(createReadStream(file), input);
  reading.catch(() => {});
  try {
    for await (const text of createInterface({ input })) yield JSON.parse(text) as Line;
    await reading;
  } catch (error) {
    // A parser's message would quote the line, which may hold the keys.
    throw unusable(error instanceof SyntaxError ? 'a line is not JSON' : (error as Error).message);
  } finally {
    input.destroy();
  }
}
