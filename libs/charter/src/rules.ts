import { assumptionId, Problem, withQuorum } from '@charter/contracts';
import {
  compileCondition,
  compileValue,
  DEFAULT_APPROVERS,
  looseningExpiries,
  parsePattern,
  spellCommand,
  type Rule,
  split,
} from '@charter/permissions';
import { CHARTER_FILE, digest } from './layout.ts';
import { checkKnown } from './names.ts';
import type { Roles } from './people.ts';
import type { WrittenRule } from './schema/agents.ts';
import type { Path, Source } from './source.ts';
import type { Vocabulary } from './vocabulary.ts';

export interface Scope {
  source: Source;
  roles: Roles;
  vocabulary: Vocabulary;
  workspace: string;
  /** The names of those that the workspace declares. */
  assumptions: string[];
}

const ONLY_FOR_ALLOW = [
  'mode',
  'delegatable',
  'approvers',
  'quorum',
  'channel',
  'unless',
  'limit',
  'attention',
  'assumes',
  'earned',
] as const;

export function idOf(kind: string, value: unknown): string {
  return `${kind}_${digest(value).slice(0, 16)}`;
}

/** Records a `Problem` as a fault at a place. */
export function attempt<Result>(source: Source, path: Path, check: () => Result): Result | undefined {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    source.fault(path, error.message);
    return undefined;
  }
}

/** The pattern as actions spell it. A deny over every integration gets one more for each other spelling. */
function patternsOf({ source, vocabulary }: Scope, path: Path, written: string, deny: boolean): string[] {
  parsePattern(spellCommand(written));
  const pattern = vocabulary.spell(written);
  const miss = vocabulary.whyNever(split(pattern), deny);
  if (miss) source.fault(path, `This rule can never match: ${miss.cause}.`, miss.advice);
  const others = vocabulary.respellings(pattern);
  if (deny) return [pattern, ...others];
  const recased = others.find((other) => other.toLowerCase().endsWith(pattern.slice(1).toLowerCase()));
  if (recased) {
    const message = `This rule would miss ${recased}, which is spelt in lower case.`;
    source.fault(path, message, 'Name the integration in place of the first "*".');
  }
  return [pattern];
}

function checkTerms(source: Source, path: Path, written: WrittenRule): void {
  const { when, limit, deny } = written;
  attempt(source, [...path, 'when'], () => {
    // With no arguments at all, only a condition that does not depend on them has an answer.
    if (when === undefined || compileCondition(when)({}) !== false) return;
    source.fault(
      [...path, 'when'],
      'This rule can never match: its condition is always false.',
      'Remove the rule.',
    );
  });
  attempt(source, [...path, 'limit', 'sum'], () => {
    if (limit?.sum !== undefined) compileValue(limit.sum, ['args'], ['int', 'double']);
  });
  for (const extra of deny === undefined ? [] : ONLY_FOR_ALLOW) {
    if (written[extra] === undefined) continue;
    const advice =
      'Remove it. A deny always wins, binds every child session, and is narrowed only by "when".';
    source.fault([...path, extra], `A deny cannot have "${extra}".`, advice);
  }
}

function resolveRule(scope: Scope, agent: string, path: Path, written: WrittenRule): Rule[] {
  const { source, roles, workspace } = scope;
  const { allow, deny, when, unless, limit } = written;
  const text = allow ?? deny;
  if (text === undefined || (allow !== undefined && deny !== undefined)) {
    source.fault(path, 'A rule needs either "allow" or "deny".', 'Start each rule with its own "- ".');
    return [];
  }
  checkTerms(source, path, written);
  checkKnown(source, [...path, 'assumes'], 'assumption', written.assumes ?? [], scope.assumptions);
  const approvers = written.approvers
    ? roles.resolve([...path, 'approvers'], written.approvers, workspace, 'approve')
    : [...DEFAULT_APPROVERS];
  const { quorum = 1, channel } = written;
  if (quorum > approvers.length && approvers.every((role) => !/^(tier|group):/.test(role)))
    source.fault(
      [...path, 'quorum'],
      `It needs ${quorum} people, and names ${approvers.length}.`,
      'Name more approvers.',
    );
  const at = [...path, deny === undefined ? 'allow' : 'deny'];
  const patterns = attempt(source, at, () => patternsOf(scope, at, text, deny !== undefined)) ?? [];
  return patterns.map((pattern) => {
    const says: Omit<Rule, 'id'> = {
      pattern,
      mode: deny === undefined ? (written.mode ?? 'approve') : 'deny',
      delegatable: written.delegatable ?? false,
      approvers: withQuorum(approvers, quorum),
      when,
      unless,
      limit: limit && { id: idOf('lim', [workspace, agent, pattern, when, limit.sum, limit.per]), ...limit },
      expiresAt: written.expires,
      attention: written.attention,
      earned: written.earned,
      assumes: written.assumes?.map((name) => assumptionId(workspace, name)),
    };
    return {
      id: idOf('rul', [workspace, agent, says]),
      ...says,
      channel,
      source: `${CHARTER_FILE}:${source.lineOf(path)}`,
    };
  });
}

/** An agent's trust profile. A rule that is written twice counts once. */
export function resolveRules(
  scope: Scope,
  agent: string,
  path: Path,
  written: readonly WrittenRule[],
): Rule[] {
  const { source } = scope;
  const found = new Map<string, { rule: Rule; index: number }>();
  for (const [index, line] of written.entries()) {
    if (source.full) break;
    for (const rule of resolveRule(scope, agent, [...path, index], line)) {
      if (!found.has(rule.id)) found.set(rule.id, { rule, index });
    }
  }
  const rules = [...found.values()].map(({ rule }) => rule);
  for (const { rule, leaves } of looseningExpiries(rules)) {
    const at = [...path, found.get(rule.id)?.index ?? 0, 'expires'];
    if (leaves) {
      const message = `When this rule expires, ${leaves.pattern} (${leaves.source}) would allow more than it does now.`;
      source.fault(at, message, 'Remove "expires", or make that rule expire no later.');
    } else {
      const message = 'A deny cannot expire, because that would widen authority with nobody deciding to.';
      source.fault(at, message, 'Remove "expires", and delete the rule when it is no longer wanted.');
    }
  }
  return rules;
}
