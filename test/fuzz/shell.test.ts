import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { readScript } from '../../apps/cli/src/harness/shell.ts';
import { AWKWARD, runs, soup } from './fuzz.ts';

/** No piece names a real program or another folder. */
const PIECES = [
  ...[
    'aa ',
    'bb ',
    'aa ',
    'bb ',
    'aa',
    'bb',
    ' ',
    ' ',
    ';',
    '\n',
    '&&',
    '||',
    '|',
    '|&',
    '(',
    ')',
    '{ ',
    '; }',
    '! ',
  ],
  ...[
    '"',
    "'",
    '""',
    '"a b"',
    "'a;b'",
    '\\',
    '\\\n',
    '\\ ',
    '#',
    '$',
    '`',
    '$(',
    "$'\\x61'",
    "$'a\\0b'",
    '$"a"',
    '{a,b}',
    '{',
    '}',
    ',',
    '*',
    '[',
    ']',
    '=',
  ],
  ...[
    '>',
    '>>',
    '<',
    '2>',
    '>&',
    '&>',
    '>|',
    '<>',
    '<<<',
    '<<E\n',
    "<<'E'\n",
    '<<-E\n',
    '\nE\n',
    '\t',
    '\r',
    'v=1 ',
  ],
  ...[
    'eval ',
    'command ',
    'builtin ',
    'time ',
    '-- ',
    'if aa; then ',
    '; fi',
    'case a in a) ',
    ';; esac',
    'for v in a; do ',
    '; done',
  ],
];

/** Every command is unknown to this Bash, which reports its words and runs nothing. */
const REPORT = `PATH=/nonexistent; command_not_found_handle() { printf -v line '%s\\37' "$@"; printf '%s\\36' "$line" >&9; }; exec 9>&1 >/dev/null; eval -- "$1"`;

test('Bash runs and writes nothing that the screening did not see, unless it is called opaque', async () => {
  let ran = 0;
  await fc.assert(
    fc.property(fc.constantFrom('', 'aa ', 'aa '), soup(PIECES, 6), (start, rest) => {
      const { opaque, commands, writes } = readScript(start + rest);
      if (opaque) return;
      const cwd = mkdtempSync(join(tmpdir(), 'charter-fuzz-'));
      try {
        const { stdout } = spawnSync('bash', ['--norc', '-c', REPORT, 'bash', start + rest], {
          cwd,
          encoding: 'utf8',
          stdio: ['ignore', 'pipe', 'ignore'],
        });
        for (const line of stdout.split('\x1e').slice(0, -1)) {
          ran++;
          expect(commands).toContainEqual(line.split('\x1f').slice(0, -1));
        }
        for (const file of readdirSync(cwd)) expect(writes).toContain(file);
      } finally {
        rmSync(cwd, { recursive: true });
      }
    }),
    runs(500),
  );
  expect(ran).toBeGreaterThan(50);
});

test('any text is read, and what it substitutes is never taken as known', async () => {
  await fc.assert(
    fc.property(soup([...PIECES, ...AWKWARD, '${', '$((', '[[', '<(', 'bash -c ', 'sudo '], 20), (source) => {
      expect(readScript(`aa $(bb); ${source}`).opaque).toBe(true);
    }),
    runs(2_000),
  );
});

test('a word that Bash splits off a closed stream is not taken for a file', () => {
  expect(['>&-aa bb', 'aa <&-bb', 'aa >&-'].map((source) => readScript(source).opaque)).toEqual([
    true,
    true,
    false,
  ]);
});
