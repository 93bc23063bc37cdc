import {
  toDollars,
  type Call,
  type Fired,
  type Ground,
  type HarnessFacts,
  type Micros,
} from '@charter/contracts';
import { DEFAULT_APPROVERS, judge, LOUDNESS, type Link, type Verdict } from '@charter/permissions';
import { chainOf, pauseOf } from './chain.ts';
import type { Control } from './control.ts';
import { guardedWithin, judgeHarnessCall } from './harness.ts';
import { explain, heed } from './heuristics.ts';
import type { Session } from './tree.ts';
import { canDeliberate, describeGround, groundsOf } from './triage.ts';

/** Everything that a call is judged by, besides the charter and the sessions. The log records each of these. */
export interface Case extends Pick<Call, 'permission' | 'effect' | 'price' | 'harness' | 'observed'> {
  action?: string;
  /** The other system has yet to be read, so only a denial that is certain without it counts. */
  unobserved?: boolean;
  /** When a call that has waited was first decided. A heuristic that held it then still holds it. */
  askedAt?: number;
  args: Record<string, unknown>;
  now: number;
  overLimit?: boolean;
  /** The ids of the grounds that a ruling has cleared. */
  cleared?: readonly string[];
}

export interface Assessment extends Verdict {
  /** Set where nothing else stands between the call and `auto`, so that a ruling could clear it. */
  grounds?: Ground[];
  /** The heuristics that matched, whether or not they prevailed. */
  heuristics?: Fired[];
}

export type Actor = Pick<Session, 'agent' | 'permissions' | 'granted' | 'budget' | 'spent' | 'authority'> &
  Partial<Pick<Session, 'id'>>;

/** What the written rules and triage say about a call. A ruling can only remove what triage added. */
export function ruleOn(control: Control, workspace: string, line: readonly Actor[], call: Case): Assessment {
  const written = asWritten(control, workspace, line, call);
  if (written.decision === 'deny') return written;
  const heeded = heed(control, workspace, line, call);
  if (!heeded) return triaged(control, workspace, written, call);
  const { fired, deciding } = heeded;
  const verdict = { ...written, heuristics: fired };
  switch (deciding[0]?.heuristic.effect) {
    case 'deny':
      return refuse(verdict, explain(deciding));
    case 'approve': {
      const asked = ask(verdict, explain(deciding), verdict.rule ? [verdict.rule] : []);
      return triaged(control, workspace, asked, call);
    }
    default: {
      const matched = deciding.map(({ heuristic: { id, text } }): Ground => ({
        id,
        kind: 'heuristic',
        text,
      }));
      return triaged(control, workspace, verdict, call, matched);
    }
  }
}

function triaged(
  control: Control,
  workspace: string,
  verdict: Verdict,
  call: Case,
  matched: readonly Ground[] = [],
): Assessment {
  const grounds = groundsOf(control.charter, workspace, verdict, call)
    .concat(matched)
    .filter(({ id }) => !call.cleared?.includes(id));
  const [first] = grounds;
  if (!first) return verdict;
  const clearable = verdict.decision === 'auto';
  const by = clearable && canDeliberate(control.charter) ? 'needs a ruling' : 'a person must judge';
  const deciding = verdict.rule && grounds.some(({ kind }) => kind !== 'unless') ? [verdict.rule] : [];
  const asked = ask(verdict, `${describeGround(first)}, which ${by}.`, [...verdict.unless, ...deciding]);
  return clearable ? { ...asked, grounds } : asked;
}

/** What the written rules, and the authority of the session's work, say about a call. */
function asWritten(control: Control, workspace: string, line: readonly Actor[], call: Case): Verdict {
  const chain = chainOf(control, workspace, line);
  const query = control.broken.size > 0 ? { ...call, broken: control.broken } : call;
  const verdict = call.harness ? ruleOnHarness(chain, query, call.harness) : judge(chain, query);
  const authority = line[0]?.authority;
  if (verdict.decision === 'deny' || !authority) return verdict;
  if (call.effect && authority.execution === 'observe') {
    return refuse(verdict, 'This work may only observe, and this action could change something.');
  }
  if (call.overLimit && verdict.limits.length > 0) {
    const rules = verdict.limits.map(({ rule }) => rule);
    return ask(
      verdict,
      `It would pass the limit on ${rules.map(({ pattern }) => pattern).join(' or ')}.`,
      rules,
    );
  }
  if (call.effect && authority.execution === 'ask') {
    return ask(verdict, 'This work must ask before every change.', verdict.rule ? [verdict.rule] : []);
  }
  const louder = call.effect && LOUDNESS[authority.attention] > LOUDNESS[verdict.attention];
  return louder ? { ...verdict, attention: authority.attention } : verdict;
}

function ruleOnHarness(chain: readonly Link[], call: Case, facts: HarnessFacts): Verdict {
  const verdict = judgeHarnessCall(chain, call, facts);
  if (facts.barred)
    return refuse(verdict, "Charter's own data and logins, and the hook's configuration, are out of bounds.");
  if (verdict.decision === 'deny') return verdict;
  const deciding = verdict.rule ? [verdict.rule] : [];
  if (facts.opaque) return ask(verdict, 'Part of what it does cannot be known until it runs.', deciding);
  const guarded = guardedWithin(chain, call, facts);
  if (!guarded[0]) return verdict;
  return ask(
    verdict,
    `It would search ${guarded[0].permission} too, which the rules guard. A search of a narrower folder may need no approval.`,
    [...deciding, ...guarded.flatMap(({ approvers }) => approvers.map((list) => ({ approvers: [...list] })))],
  );
}

/** The whole decision about a call: pauses, then the rules, then the budgets. */
export function assess(control: Control, workspace: string, line: readonly Actor[], call: Case): Assessment {
  const verdict = ruleOn(control, workspace, line, call);
  if (verdict.decision === 'deny') return verdict;
  const obstacle = pauseOf(control, workspace, line) ?? shortfallOf(line, call.price);
  return obstacle ? refuse(verdict, obstacle) : verdict;
}

/** What the tightest budget of a lineage has left. */
export function remainingBudget(line: readonly Pick<Session, 'budget' | 'spent'>[]): Micros {
  return Math.min(...line.map(({ budget, spent }) => (budget ?? Infinity) - spent));
}

export function shortfallOf(line: readonly Actor[], price: Micros): string | undefined {
  if (price === 0) return undefined;
  const left = remainingBudget(line);
  return price > left
    ? `It costs $${toDollars(price)}, and the budget has $${toDollars(left)} left.`
    : undefined;
}

export function refuse({ grounds, ...verdict }: Assessment, reason: string): Assessment {
  return { ...verdict, decision: 'deny', rule: undefined, reason };
}

/** Sends a call to a person, who must be an approver of each of the rules that stopped it. */
function ask(verdict: Verdict, reason: string, rules: readonly { approvers: string[] }[]): Verdict {
  const lists = [
    ...(verdict.decision === 'approve' ? verdict.approvers : []),
    ...rules.map((rule) => rule.approvers),
  ];
  const distinct = new Map(
    lists.map((list) => (list.length > 0 ? list : [...DEFAULT_APPROVERS])).map((list) => [list.join(), list]),
  );
  return {
    ...verdict,
    decision: 'approve',
    approvers: [...distinct.values()],
    reason: verdict.decision === 'approve' ? `${verdict.reason} ${reason}` : reason,
  };
}
