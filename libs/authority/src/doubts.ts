import type { Finding } from '@charter/contracts';
import type { Tree } from './tree.ts';

const OPPOSED_PER_PERMISSION = 3;
/** A tree that reaches this keeps no more and drops none, and no ruling clears anything for it. */
const MOST_DOUBTS = 1_000;

function isFull({ doubts }: Tree): boolean {
  return (doubts?.size ?? 0) >= MOST_DOUBTS;
}

export function noteReferral(tree: Tree, id: string, finding: Finding | undefined): void {
  const action = tree.actions.get(id);
  if (!action || isFull(tree)) return;
  const opposed = finding === 'stop' || finding === 'unsure';
  (tree.doubts ??= new Map()).set(id, {
    permission: action.call.permission,
    digest: action.repeat.digest,
    opposed,
  });
}

export function noteDecision(tree: Tree, id: string, approved: boolean): void {
  const doubt = tree.doubts?.get(id);
  if (!doubt || isFull(tree)) return;
  if (approved) tree.doubts?.delete(id);
  else doubt.opposed = true;
}

/** Why no model may clear a call, if none may. Models vary, so an agent that could retry would get its way. */
export function doubtAbout(tree: Tree, permission: string, digest: string | undefined): string | undefined {
  if (isFull(tree)) return `${MOST_DOUBTS} calls from this session have been sent to a person.`;
  const alike = [...(tree.doubts ?? [])].filter(([, doubt]) => doubt.permission === permission);
  const [same] = alike.find(([, doubt]) => doubt.digest === digest) ?? [];
  if (same) return `The same call, ${same}, was sent to a person.`;
  const opposed = alike.filter(([, doubt]) => doubt.opposed).length;
  return opposed < OPPOSED_PER_PERMISSION
    ? undefined
    : `${opposed} calls that need this permission have been opposed.`;
}

/** Copies sent side by side would each be a chance of a different ruling. */
export function rivalOf({ actions }: Tree, digest: string | undefined): string | undefined {
  const twin = actions.values().find(({ challenge, repeat }) => challenge && repeat.digest === digest);
  return twin && `The same call, ${twin.call.id}, is before the dialectic.`;
}
