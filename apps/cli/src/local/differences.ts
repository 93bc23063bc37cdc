import type { Files } from '@charter/charter';
import { structuredPatch } from 'diff';

/** Past this many changed lines a comparison takes long, and nobody reads it at a prompt. */
const MOST_EDITS = 2_000;

/** A unified diff of two charters. Empty if they are the same. */
export function differences(before: Files, after: Files): string {
  const paths = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort();
  return paths
    .filter((path) => before[path] !== after[path])
    .flatMap((path) => {
      const options = { context: 2, maxEditLength: MOST_EDITS };
      const patch = structuredPatch(path, path, before[path] ?? '', after[path] ?? '', '', '', options);
      const change = !(path in before) ? 'added' : path in after ? 'changed' : 'removed';
      const lines = patch?.hunks.flatMap((hunk) => [`@@ line ${hunk.newStart}`, ...hunk.lines]);
      return [
        `=== ${path} (${change})`,
        ...(lines ?? ['Too many changes to show here. Read the file itself.']),
      ];
    })
    .join('\n');
}
