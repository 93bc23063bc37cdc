import { derivedFrom } from '@charter/contracts';
import { type HeuristicDraft, meaningOf } from './edit.ts';

/** Changes when what a heuristic says or does changes, and not with its place in the file or its provenance. */
export function digestOf(heuristic: HeuristicDraft): string {
  return derivedFrom(16, meaningOf(heuristic));
}
