import type { VerbKey } from '@charter/client';
import type { Handling } from '../verbs/handling.ts';

/** A verb that is not listed gets the generated command. Each file exports a handling under its verb's key. */
const FILES: { [Key in VerbKey]?: () => Promise<Record<Key, Handling<Key>>> } = {
  act: () => import('./actions.ts'),
  actions: () => import('./actions.ts'),
  apply: () => import('./folder.ts'),
  approve: () => import('./queue.ts'),
  brief: () => import('./work.ts'),
  auditKey: () => import('./audit.ts'),
  checkpoint: () => import('./audit.ts'),
  erase: () => import('./audit.ts'),
  exportLog: () => import('./audit.ts'),
  receipt: () => import('./audit.ts'),
  axioms: () => import('./clauses.ts'),
  can: () => import('./can.ts'),
  catalogue: () => import('./catalogue.ts'),
  console: () => import('./credentials.ts'),
  createToken: () => import('./credentials.ts'),
  drift: () => import('./constitution.ts'),
  find: () => import('./memory.ts'),
  deliberate: () => import('./deliberations.ts'),
  deliberation: () => import('./deliberations.ts'),
  dispute: () => import('./deliberations.ts'),
  impact: () => import('./why.ts'),
  heuristics: () => import('./clauses.ts'),
  history: () => import('./clauses.ts'),
  integrations: () => import('./reports.ts'),
  prompt: () => import('./constitution.ts'),
  memories: () => import('./memory.ts'),
  outcome: () => import('./work.ts'),
  pull: () => import('./folder.ts'),
  queue: () => import('./queue.ts'),
  recall: () => import('./memory.ts'),
  reject: () => import('./queue.ts'),
  request: () => import('./sessions.ts'),
  resolve: () => import('./actions.ts'),
  setSecret: () => import('./credentials.ts'),
  show: () => import('./queue.ts'),
  spawn: () => import('./sessions.ts'),
  status: () => import('./sessions.ts'),
  triage: () => import('./deliberations.ts'),
  usage: () => import('./reports.ts'),
  values: () => import('./clauses.ts'),
  wait: () => import('./actions.ts'),
  why: () => import('./why.ts'),
  work: () => import('./work.ts'),
};

export async function handlingOf(key: VerbKey): Promise<Handling<VerbKey>> {
  const file = (await FILES[key]?.()) as Record<VerbKey, Handling<VerbKey>> | undefined;
  return file?.[key] ?? {};
}
