import { own, type Charter, type Files } from '@charter/charter';
import {
  addHeuristic,
  digestOf,
  EFFECTS,
  HEURISTICS_FILE,
  parseConstitution,
  removeHeuristic,
  replaceHeuristic,
  type Heuristic,
} from '@charter/constitution';
import { Problem, type Edit } from '@charter/contracts';
import { applyPatch, createTwoFilesPatch, FILE_HEADERS_ONLY, parsePatch, reversePatch } from 'diff';
import { hasPromotion, withPromotion } from './promotions.ts';

function heuristicsIn(files: Files): Heuristic[] {
  const text = { [HEURISTICS_FILE]: files[HEURISTICS_FILE] ?? '' };
  return parseConstitution(text, {}).constitution.heuristics;
}

/** Nothing if the files already have the change, or no longer have what it was drawn up against. */
function edited(files: Files, edit: Edit): Files | undefined {
  if (edit.op === 'promote') return withPromotion(files, edit);
  if (edit.op === 'patch') {
    const text = applyPatch(own(files, edit.file) ?? '', edit.patch);
    return text === false ? undefined : { ...files, [edit.file]: text };
  }
  const before = files[HEURISTICS_FILE] ?? '';
  const written = (text: string): Files => ({ ...files, [HEURISTICS_FILE]: text });
  const id = edit.op === 'add' ? edit.heuristic.id : edit.id;
  const found = heuristicsIn(files).find((heuristic) => heuristic.id === id);
  if (edit.op === 'add') return found ? undefined : written(addHeuristic(before, edit.heuristic));
  if (!found || digestOf(found) !== edit.was) return undefined;
  return written(
    edit.op === 'remove'
      ? removeHeuristic(before, edit.id)
      : replaceHeuristic(before, edit.id, edit.heuristic),
  );
}

export function applyEdits(files: Files, edits: readonly Edit[]): Files {
  return edits.reduce((sofar, edit) => {
    const next = edited(sofar, edit);
    if (next) return next;
    throw new Problem(
      'conflict',
      'The charter already has this change, or has moved on since it was proposed.',
    );
  }, files);
}

/** Whether an edit that holds in `current` would be lost in `next`. */
export function isUndone(edit: Edit, current: Files, next: Files): boolean {
  if (edit.op === 'promote') return hasPromotion(current, edit) && !hasPromotion(next, edit);
  if (edit.op !== 'patch') return !edited(current, edit) && !!edited(next, edit);
  const [reversed] = parsePatch(edit.patch).map((one) => reversePatch(one));
  const has = (files: Files): boolean => applyPatch(own(files, edit.file) ?? '', reversed!) !== false;
  return has(current) && !has(next);
}

/** A unified diff with paths relative to the charter folder. */
export function patchBetween(before: Files, after: Files): string {
  return Object.keys(after)
    .filter((file) => own(before, file) !== after[file])
    .map((file) => {
      const old = own(before, file);
      const from = old === undefined ? '/dev/null' : `a/${file}`;
      return createTwoFilesPatch(from, `b/${file}`, old ?? '', after[file]!, undefined, undefined, {
        context: 3,
        headerOptions: FILE_HEADERS_ONLY,
      });
    })
    .join('');
}

/**
 * Only an added, exact heuristic can be shown to tighten, and only if it outranks none that is stricter. Prose
 * can say anything.
 */
export function onlyTightens({ constitution }: Charter, edits: readonly Edit[]): boolean {
  return edits.every((edit) => {
    if (edit.op !== 'add' || !edit.heuristic.effect) return false;
    const { effect, priority = 0 } = edit.heuristic;
    return !constitution.heuristics.some(
      (other) =>
        other.effect && other.priority < priority && EFFECTS.indexOf(other.effect) > EFFECTS.indexOf(effect),
    );
  });
}

/** The workspaces in which the edits could change a decision. */
export function reachOf({ constitution, workspaces }: Charter, edits: readonly Edit[]): string[] {
  const all = Object.keys(workspaces);
  const reached = edits.flatMap((edit) => {
    if (edit.op === 'patch') return all;
    if (edit.op === 'promote') return edit.workspace;
    const old = edit.op === 'add' ? undefined : constitution.heuristics.find(({ id }) => id === edit.id);
    const added = edit.op === 'remove' ? undefined : edit.heuristic;
    return [old, added].flatMap((one) => (one ? (one.scope?.workspaces ?? all) : []));
  });
  return [...new Set(reached)];
}
