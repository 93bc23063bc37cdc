import type { Charter } from '@charter/charter';
import { digestOf } from '@charter/constitution';
import { kindOf, sessionStreamOf, type Event, type Fate } from '@charter/contracts';
import type { Changes } from '@charter/read-models';

export type Basis = 'outcome' | 'approval';

export const PROJECTED = [
  'outcome.recorded',
  'run.imported',
  'action.proposed',
  'action.denied',
  'approval.granted',
  'approval.rejected',
  'approval.lapsed',
  'challenge.cleared',
  'charter.applied',
  'deliberation.advanced',
  'deliberation.concluded',
] as const;

export function prefixOf(workspace: string, basis: Basis): string {
  return `${workspace} ${basis} `;
}

interface Place {
  id: string;
  workspace: string;
  basis: Basis;
  about: string;
  stream: string;
}

/** The stream that holds a thing's actions, or for a decision or an assumption, its record. */
export function streamOf(about: string, session?: string): string {
  if (kindOf(about) === 'imp') return `import-${about}`;
  return session || ['act', 'ses'].includes(kindOf(about))
    ? sessionStreamOf(session ?? about)
    : `record-${about}`;
}

export function placeOf(workspace: string, basis: Basis, about: string, session?: string): Place {
  const stream = streamOf(about, session);
  // Work can change hands, and a later outcome must still replace the earlier one.
  const id = `${prefixOf(workspace, basis)}${kindOf(about) === 'wrk' ? 'work' : stream} ${about}`;
  return { id, workspace, basis, about, stream };
}

export function project(event: Event, changes: Changes): void | Promise<void> {
  const { workspace, at } = event;
  switch (event.type) {
    case 'outcome.recorded': {
      const { id: outcome, about, ok, session, revision, byPerson } = event.facts;
      return changes.put('Judged', {
        ...placeOf(workspace, 'outcome', about, session),
        session,
        revision,
        ok,
        at,
        outcome,
        byPerson,
      });
    }
    case 'run.imported': {
      const { id, ok, task } = event.facts;
      return changes.put('Judged', { ...placeOf(workspace, 'outcome', id), ok, at, task });
    }
    case 'action.proposed':
    case 'action.denied': {
      const { id, action, session, heuristics = [] } = event.facts;
      for (const fired of heuristics) changes.patch('Tended', fired.id, { firedAt: at });
      if (event.type === 'action.denied') return;
      const { revision } = event;
      return changes.put('Judged', { ...placeOf(workspace, 'approval', id), session, revision, action, at });
    }
    case 'approval.granted':
    case 'approval.rejected': {
      const ok = event.type === 'approval.granted';
      return changes.patch('Judged', placeOf(workspace, 'approval', event.facts.about).id, { ok, at });
    }
    case 'approval.lapsed':
    case 'challenge.cleared':
      return changes.remove('Judged', placeOf(workspace, 'approval', event.facts.about).id);
    case 'charter.applied':
      return tend(event.facts.charter as Charter, at, changes);
    case 'deliberation.advanced': {
      const { id, speaker, model } = event.facts;
      if (speaker !== 'planner' && speaker !== 'critic') return;
      changes.add(
        'Debate',
        { id, workspace, at, concluded: false, genuine: 0, answered: 0, overruled: 0 },
        {},
      );
      return changes.patch('Debate', id, { [speaker]: model });
    }
    case 'deliberation.concluded': {
      const fates = Object.values(event.facts.fates);
      const count = (...some: Fate[]): number => fates.filter((fate) => some.includes(fate)).length;
      const counts = {
        genuine: count('conceded', 'upheld'),
        answered: count('withdrawn'),
        overruled: count('overruled'),
      };
      return changes.patch('Debate', event.facts.id, { ...counts, at, concluded: !event.facts.failure });
    }
  }
}

async function tend({ constitution }: Charter, at: number, changes: Changes): Promise<void> {
  for (const heuristic of constitution.heuristics) {
    const [id, digest] = [heuristic.id, digestOf(heuristic)];
    if ((await changes.get('Tended', id))?.digest !== digest)
      changes.put('Tended', { id, digest, since: at });
  }
}
