import { filesOf } from '@charter/connectors/definitions';
import { LIMITS } from '@charter/contracts';
import type { Charter, Files } from './charter.ts';
import type { Fault } from './fault.ts';
import { CHARTER_FILE, isSafePath, placeOf, SAFE_PATH_ADVICE } from './layout.ts';

/** Faults that stop a set of files from being read as a charter at all. */
export function checkPaths(files: Files): Fault[] {
  const whole = (message: string, suggestion: string): Fault[] => [
    { file: CHARTER_FILE, line: 1, message, suggestion },
  ];
  const entries = Object.entries(files);
  const bytes = entries.reduce((sum, [, text]) => sum + Buffer.byteLength(text), 0);
  if (entries.length > LIMITS.charterFiles || bytes > LIMITS.charterBytes) {
    return whole('A charter may have at most 5,000 files and 24 MiB.', 'Remove what it does not need.');
  }
  if (!Object.hasOwn(files, CHARTER_FILE))
    return whole('This file is missing.', 'Run "charter init" for an example.');

  const seen = new Map<string, string>();
  return entries.flatMap(([file, text]): Fault[] => {
    if (!isSafePath(file))
      return [{ file, line: 1, message: 'This path is not allowed.', suggestion: SAFE_PATH_ADVICE }];
    const twin = seen.get(file.toLowerCase());
    seen.set(file.toLowerCase(), file);
    if (twin)
      return [
        { file, line: 1, message: `This differs from ${twin} only in letter case.`, suggestion: 'Keep one.' },
      ];
    // A deny with a garbled name in it would never match. Other people's documents are taken as they are.
    if (!placeOf(file)) return [];
    const at = (offset: number, message: string, suggestion: string): Fault[] =>
      offset < 0 ? [] : [{ file, line: text.slice(0, offset).split('\n').length, message, suggestion }];
    return [
      ...at(text.search(/[\0\uFFFD]/), 'This line is not valid UTF-8.', 'Save the file as UTF-8.'),
      // Before a bullet or a heading, one would hide it.
      ...at(text.indexOf('\x1b'), "This line has a terminal's colour codes.", 'Paste it as plain text.'),
    ];
  });
}

/** Files that the charter has no use for, which would otherwise be ignored without a word. */
export function checkContents(files: Files, charter: Charter): Fault[] {
  const workspaces = Object.values(charter.workspaces);
  const named = new Set(
    workspaces.flatMap(({ integrations }) =>
      Object.values(integrations).flatMap(({ config }) => filesOf(config)),
    ),
  );
  return Object.keys(files).flatMap((file): Fault[] => {
    if (named.has(file)) return [];
    const place = placeOf(file);
    if (place === file) return [];
    const suggestion = place ? `Name it ${place}.` : 'Leave it out.';
    return [{ file, line: 1, message: 'This file is no part of a charter.', suggestion }];
  });
}
