// Writes the generated pages of the manual. With --check it only reports those that are out of date.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { format, resolveConfig } from 'prettier';

process.chdir(resolve(import.meta.dirname, '..'));
const main = join(process.env.CHARTER_DIST || 'dist', 'main.js');

/** Each page, and the hidden command that writes it. */
const PAGES = {
  'docs/actions.md': 'action-manual',
  'docs/commands.md': 'manual',
  'docs/configuration.md': 'configuration-manual',
};

for (const [filepath, command] of Object.entries(PAGES)) {
  const written = execFileSync(process.execPath, [main, command], { encoding: 'utf8' });
  const text = await format(written, { ...(await resolveConfig(filepath)), filepath });
  if (existsSync(filepath) && readFileSync(filepath, 'utf8') === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`${filepath} is out of date. Run \`npm run docs\`.`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(filepath), { recursive: true });
    writeFileSync(filepath, text);
  }
}
