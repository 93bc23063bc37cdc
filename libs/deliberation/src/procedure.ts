import type { Charter, ModelRole } from '@charter/charter';
import { findClause } from '@charter/constitution';
import {
  toMicros,
  type Cited,
  type Conclusion,
  type Fate,
  type Ground,
  type Opinion,
  type Point,
  type Speaker,
  type TurnFacts,
} from '@charter/contracts';

/** Everything that a deliberation is about. */
export interface Brief {
  charter: Charter;
  kind: 'challenge' | 'question' | 'dispute';
  workspace: string;
  agent?: string;
  grounds: Ground[];
  parties?: [string, string];
  /** What came from outside: a call's arguments, a task, a plan. */
  matter: Record<string, unknown>;
}

export interface Spoken extends TurnFacts {
  points: Point[];
}

export interface Step {
  speaker: Speaker;
  role: ModelRole;
  round: number;
  party?: string;
  closedBy?: Conclusion['closedBy'];
}

const TITLE_LENGTH = 200;

export function fatesOf(turns: readonly TurnFacts[]): Record<string, Fate> {
  return Object.assign({}, ...turns.map(({ fates }) => fates)) as Record<string, Fate>;
}

export function objectionsThatAre(turns: readonly TurnFacts[], ...wanted: Fate[]): string[] {
  return Object.entries(fatesOf(turns)).flatMap(([id, fate]) => (wanted.includes(fate) ? [id] : []));
}

function costOf(turns: readonly TurnFacts[]): number {
  return turns.reduce((sum, { cost }) => sum + cost, 0);
}

function nextInDispute([first, second]: [string, string], spoken: number): Step {
  if (spoken === 0) return { speaker: 'party', role: 'planner', round: 1, party: first };
  if (spoken === 1) return { speaker: 'party', role: 'critic', round: 1, party: second };
  return { speaker: 'constitutional-adjudicator', role: 'constitutional-adjudicator', round: 1 };
}

/** Who speaks next, or nobody once it is over. The critic always has the last word before the adjudicator. */
export function nextStep({ charter, parties }: Brief, turns: readonly TurnFacts[]): Step | undefined {
  const last = turns.at(-1);
  if (last?.failure || last?.verdict) return undefined;
  if (parties) return nextInDispute(parties, turns.length);
  const round = last?.round ?? 0;
  if (last?.speaker === 'planner') return { speaker: 'critic', role: 'critic', round };

  const { rounds, spend } = charter.dialectic;
  const ruling = { speaker: 'adjudicator', role: 'adjudicator', round } as const;
  if (last && objectionsThatAre(turns, 'open').length === 0) return { ...ruling, closedBy: 'agreement' };
  if (last && round >= rounds) return { ...ruling, closedBy: 'rounds' };
  if (last && costOf(turns) >= toMicros(spend)) return { ...ruling, closedBy: 'spend' };
  return { speaker: 'planner', role: 'planner', round: round + 1 };
}

/** What an id names, if it names anything. Models often keep the brackets that a prompt puts round one. */
export function resolveCitation({ charter, grounds }: Brief, written: string): Cited | undefined {
  const id = written.replace(/^[\s[]+|[\s\]]+$/g, '');
  const clause = findClause(charter.constitution, id);
  if (clause)
    return { id: clause.id, kind: clause.id.split(':')[0]!, title: clause.text.slice(0, TITLE_LENGTH) };
  const ground = grounds.find((one) => one.id === id);
  return ground && { id, kind: ground.kind, title: ground.text.slice(0, TITLE_LENGTH) };
}

function findingOf({ charter, kind, parties }: Brief, turns: readonly TurnFacts[]): Conclusion['finding'] {
  const { verdict, prevails, cites = [] } = turns.at(-1) ?? {};
  if (parties) {
    const byGlobalValue = charter.constitution.values?.clauses.some(({ id }) => cites.includes(id));
    return prevails && byGlobalValue ? 'settled' : 'escalated';
  }
  // A call cannot be amended, so an objection that was found true still stands against it.
  const standing = objectionsThatAre(turns, 'upheld', ...(kind === 'challenge' ? ['conceded' as const] : []));
  return verdict === 'proceed' && standing.length > 0 ? 'unsure' : (verdict ?? 'failed');
}

function quote({ text, cites }: Point): string {
  return cites.length > 0 ? `${text} [${cites.join(', ')}]` : text;
}

/** Sums up a deliberation that has no next step. */
export function conclude(
  brief: Brief,
  turns: readonly Spoken[],
): { conclusion: Conclusion; opinion: Opinion } {
  const last = turns.at(-1)!;
  const fates = fatesOf(turns);
  const points = turns.flatMap((turn) => turn.points);
  const objections = (...wanted: Fate[]): Point[] =>
    points.filter(({ kind, objection = '' }) => kind === 'objection' && wanted.includes(fates[objection]!));
  const standing = objections('upheld', 'conceded', 'open');
  const finding = findingOf(brief, turns);
  const prevails = finding === 'settled' ? last.prevails : undefined;

  // Dissent is the case of whoever lost.
  const losers = turns.filter(({ speaker, party }) =>
    party ? prevails && party !== prevails : speaker === 'planner' && finding === 'stop',
  );
  const lost = losers.flatMap((turn) => turn.points).filter(({ kind }) => kind !== 'concession');
  const dissent = [...objections('overruled'), ...lost];
  const ids = new Set(
    [...last.points, ...standing, ...objections('overruled')].flatMap(({ cites }) => cites),
  );
  return {
    conclusion: {
      finding,
      prevails,
      failure: last.failure,
      closedBy: nextStep(brief, turns.slice(0, -1))?.closedBy,
      rounds: last.round,
      cost: costOf(turns),
      fates,
      cited: [...ids].flatMap((id) => resolveCitation(brief, id) ?? []),
    },
    opinion: {
      ruling: last.points.map(quote).join(' '),
      objections: standing.map(quote),
      dissent: dissent.map(quote),
    },
  };
}
