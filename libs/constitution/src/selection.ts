import { ranker, type Scored } from '@charter/search';
import type { Constitution, Heuristic, Scope } from './constitution.ts';

/** Who a prompt or a judgement is for. */
export interface Audience {
  workspace?: string;
  agent?: string;
  /** Further agents whose heuristics count, as when a critic weighs another agent's action. */
  about?: readonly string[];
  domains?: readonly string[];
  /** When it concerns one action, heuristics scoped to others are left out. */
  action?: string;
}

export interface Selection {
  /** The same whatever the task. */
  standing: Heuristic[];
  forTask: Heuristic[];
  overBudget: Heuristic[];
  outOfScope: Heuristic[];
}

/** The part of the budget that priority alone may claim, which leaves room for what the task is about. */
const STANDING_SHARE = 2 / 3;
const RAISED_WEIGHT = 2;

/** Four bytes to a token. Each provider counts in its own way, and this is near for English. */
export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 4);
}

function coversAction(pattern: string, action: string): boolean {
  return pattern.endsWith(':*') ? action.startsWith(pattern.slice(0, -1)) : pattern === action;
}

export function inScope(
  scope: Scope,
  { workspace, agent, about = [], domains = [], action }: Audience,
): boolean {
  return (
    (!scope.workspaces || workspace === undefined || scope.workspaces.includes(workspace)) &&
    (!scope.agents || scope.agents.some((each) => each === agent || about.includes(each))) &&
    (!scope.domains || scope.domains.some((each) => domains.includes(each))) &&
    (!scope.actions || action === undefined || scope.actions.some((each) => coversAction(each, action)))
  );
}

export function lineOf({ id, text, priority, scope, effect }: Heuristic): string {
  const notes = [
    priority !== 0 && `priority ${priority}`,
    scope.actions && `for ${scope.actions.join(', ')}`,
    effect && `enforced: ${effect}`,
  ].filter(Boolean);
  return `- [${id}] ${text}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}\n`;
}

const rankers = new WeakMap<Constitution, (query: string) => Scored<Heuristic>[]>();

function relevantTo(constitution: Constitution, query: string): Heuristic[] {
  if (!rankers.has(constitution)) {
    const textOf = ({ text, match = '', scope }: Heuristic): string =>
      [text, match, ...(scope.actions ?? [])].join(' ');
    rankers.set(constitution, ranker(constitution.heuristics, textOf));
  }
  const worth = ({ item, score }: Scored<Heuristic>): number =>
    score * RAISED_WEIGHT ** Math.sign(item.priority);
  return rankers.get(constitution)!(query)
    .sort((one, other) => worth(other) - worth(one))
    .map(({ item }) => item);
}

/** Takes all if they fit. Otherwise: those required, raised priorities, those that bear on the task, then the rest. */
export function selectHeuristics(
  constitution: Constitution,
  audience: Audience,
  { tokens, query, required }: { tokens: number; query: string; required: readonly string[] },
): Selection {
  const applies = (each: Heuristic): boolean => required.includes(each.id) || inScope(each.scope, audience);
  const outOfScope = constitution.heuristics.filter((each) => !applies(each));
  const ranked = constitution.heuristics.filter(applies).sort((one, other) => other.priority - one.priority);
  const waiting = new Map(ranked.map((each) => [each, tokensIn(lineOf(each))]));
  if (waiting.values().reduce((sum, cost) => sum + cost, 0) <= tokens)
    return { standing: ranked, forTask: [], overBudget: [], outOfScope };

  let spent = 0;
  const take = (candidates: readonly Heuristic[], limit: number): Heuristic[] =>
    candidates.filter((each) => {
      const cost = waiting.get(each);
      if (cost === undefined || spent + cost > limit) return false;
      spent += cost;
      return waiting.delete(each);
    });
  const standing = take(
    ranked.filter(({ priority }) => priority > 0),
    tokens * STANDING_SHARE,
  );
  const forTask = [
    ...take(
      ranked.filter(({ id }) => required.includes(id)),
      Infinity,
    ),
    ...take(relevantTo(constitution, query), tokens),
    ...take(ranked, tokens),
  ];
  return { standing, forTask, overBudget: [...waiting.keys()], outOfScope };
}
