import { execFile } from 'node:child_process';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { hashFiles, type Files } from '@charter/charter';
import { LIMITS, Problem } from '@charter/contracts';
import { checkFolder, type Folder, type Parsed } from './checked-folder.ts';
import type { CheckedFolder } from './rules/administration.ts';

/** The build puts this program beside the bundle. */
const PROGRAM = fileURLToPath(new URL(`parse-folder${extname(import.meta.url)}`, import.meta.url));
/** Up to here, parsing takes less than starting a process does. */
const SMALL = 32 * 1024;
const ATTEMPTS = 4;

let lane: Promise<unknown> = Promise.resolve();

function isSmall(files: Files): boolean {
  return Object.values(files).reduce((sum, text) => sum + text.length, 0) <= SMALL;
}

function run(files: Files): Promise<Parsed> {
  const { charterCheckBytes, charterCheckSeconds } = LIMITS;
  const memory = charterCheckBytes / 2 ** 20;
  const tooCostly = `Checking this charter takes more than ${charterCheckSeconds} seconds or ${memory} MiB. Make it smaller.`;
  return new Promise((resolve, reject) => {
    const child = execFile(
      process.execPath,
      [`--max-old-space-size=${memory}`, PROGRAM],
      {
        env: {},
        timeout: charterCheckSeconds * 1000,
        killSignal: 'SIGKILL',
        maxBuffer: 8 * LIMITS.charterBytes,
      },
      (error, output) => {
        if (!error) resolve(JSON.parse(output) as Parsed);
        else
          reject(error.signal || error instanceof RangeError ? new Problem('too-large', tooCostly) : error);
      },
    );
    child.stdin!.on('error', () => {}).end(JSON.stringify(files));
  });
}

/** Parses in a separate process, one at a time, so that no folder can stall or crash policy. */
function parseApart(files: Files): Promise<Parsed> {
  const turn = lane.then(() => run(files));
  lane = turn.catch(() => {}).then(() => {});
  return turn;
}

export async function checkApart(folder: Folder): Promise<CheckedFolder> {
  return checkFolder(folder, isSmall(folder.files) ? undefined : await parseApart(folder.files));
}

class Unparsed extends Error {
  constructor(readonly files: Files) {
    super('A large folder has yet to be parsed');
  }
}

/**
 * For a decision that comes by its folder only while it holds the control stream, which every action reads. One
 * that meets a large folder lets go, and is made again once that is parsed.
 */
export async function withCheck<Reply>(
  decide: (check: (folder: Folder) => CheckedFolder) => Promise<Reply>,
): Promise<Reply> {
  let known: { hash: string; parsed: Parsed } | undefined;
  const check = (folder: Folder): CheckedFolder => {
    if (isSmall(folder.files)) return checkFolder(folder);
    if (known?.hash === hashFiles(folder.files)) return checkFolder(folder, known.parsed);
    throw new Unparsed(folder.files);
  };
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    try {
      return await decide(check);
    } catch (error) {
      if (!(error instanceof Unparsed)) throw error;
      known = { hash: hashFiles(error.files), parsed: await parseApart(error.files) };
    }
  }
  throw new Problem('unavailable', 'The charter kept changing. Try again.');
}
