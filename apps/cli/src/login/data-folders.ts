import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { loginFile } from './saved.ts';

export function stateFolder(name: string): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), name);
}

function listFile(): string {
  return join(dirname(loginFile()), 'data-folders');
}

/** The default data folders, and every other one that this account has served from and that is still there. */
export function notedDataFolders(): string[] {
  const noted = existsSync(listFile()) ? readFileSync(listFile(), 'utf8').split('\n') : [];
  return [
    stateFolder('charter'),
    stateFolder('charter-cluster'),
    ...noted.filter((folder) => existsSync(folder)),
  ];
}

/** Tells the pre-tool hook of a folder to keep agents out of. */
export function noteDataFolder(folder: string): void {
  if (notedDataFolders().includes(folder)) return;
  mkdirSync(dirname(listFile()), { recursive: true, mode: 0o700 });
  appendFileSync(listFile(), `${folder}\n`);
}
