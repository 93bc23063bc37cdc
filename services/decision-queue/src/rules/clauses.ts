import { own, type Charter } from '@charter/charter';
import { clauseChanges, writtenClauses, type Clause, type Heuristic } from '@charter/constitution';
import type { Event, Fired, OutputOf, verbs } from '@charter/contracts';
import type { Changes, Row } from '@charter/read-models';
import { iso } from './paging.ts';

export const CURRENT = 'current';

export interface Standing extends Clause {
  /** Those that may see it. All of them if left out. */
  workspaces?: string[];
  origin: OutputOf<typeof verbs.values>['items'][number]['origin'];
  /** The id that it was added under, which ties its history together if rewording changes its id. */
  thread: string;
}

export function clausesIn(edition: Row<'Edition'> | undefined): Standing[] {
  return JSON.parse(edition?.clauses ?? '[]') as Standing[];
}

/** The name of the folder that a clause was written in: an agent's or a domain's. */
export function folderOf({ source }: Clause, kind: 'agents' | 'domains'): string | undefined {
  const [top, name] = source.split('/');
  return top === kind ? name : undefined;
}

/** The workspaces that a clause is confined to, if it is. */
export function homesOf(clause: Clause, { workspaces }: Charter): string[] | undefined {
  const all = Object.keys(workspaces);
  const agent = folderOf(clause, 'agents');
  const homes = agent
    ? all.filter((name) => own(workspaces[name]!.agents, agent))
    : (clause as Partial<Heuristic>).scope?.workspaces;
  return homes && all.some((name) => !homes.includes(name)) ? homes : undefined;
}

export function hitId(workspace: string, heuristic: string): string {
  return `${workspace} ${heuristic}`;
}

export function countHits(
  { workspace, at }: Event,
  changes: Changes,
  action: string,
  fired: readonly Fired[],
): void {
  for (const { id: heuristic, doubt } of fired) {
    const id = hitId(workspace, heuristic);
    changes.add('Hit', { id, hits: 0, doubts: 0, action, at }, { hits: 1, doubts: doubt ? 1 : 0 });
    changes.patch('Hit', id, { action, at });
  }
}

/** Replaces the current clauses, and records how each differs from the version before. */
export async function recordEdition(event: Event<'charter.applied'>, changes: Changes): Promise<void> {
  const { at, principal: by, causes } = event;
  const { version } = event.facts;
  const charter = event.facts.charter as Charter;
  const step = { version, at: iso(at), by, causes: causes?.length ? causes : undefined };
  const earlier = new Map(clausesIn(await changes.get('Edition', CURRENT)).map((each) => [each.id, each]));
  const written = writtenClauses(charter.constitution);
  const made = clauseChanges([...earlier.values()], written);
  const renamed = new Map(made.map(({ id, was }) => [id, was]));
  const current = new Map(
    written.map((clause): [string, Standing] => {
      const { origin = step, thread = clause.id } = earlier.get(renamed.get(clause.id) ?? clause.id) ?? {};
      return [clause.id, { ...clause, workspaces: homesOf(clause, charter), origin, thread }];
    }),
  );
  changes.put('Edition', { id: CURRENT, clauses: JSON.stringify([...current.values()]) });

  for (const [index, { kind, was, ...change }] of made.entries()) {
    const [before, after] = [earlier.get(was ?? change.id), current.get(change.id)];
    // A change quotes both wordings, so it is for those who may see both.
    const [one, other = one] = [before?.workspaces, after?.workspaces].filter((homes) => homes !== undefined);
    const homes = one?.filter((name) => other?.includes(name));
    changes.put('ClauseChange', {
      id: `${String(version).padStart(9, '0')}-${String(made.length - index).padStart(6, '0')}`,
      at,
      clause: change.id,
      thread: (after ?? before)!.thread,
      workspaces: homes && ` ${homes.join(' ')} `,
      details: JSON.stringify({ ...change, ...step }),
    });
  }
}
