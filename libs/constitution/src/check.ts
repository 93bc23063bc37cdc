import { Problem } from '@charter/contracts';
import type { Condition } from '@charter/permissions';
import { closest } from 'fastest-levenshtein';
import type { Heuristic } from './constitution.ts';
import type { Key } from './fields.ts';
import {
  type Anatomy,
  anatomyOf,
  type Comparison,
  compileMatch,
  matchContext,
  type Occasion,
} from './match.ts';

/** What a charter defines, for catching a name that is misspelt. */
export interface Names {
  workspace: readonly string[];
  agent: readonly string[];
  domain: readonly string[];
  /** Each integration's actions. Undefined where they are not known until it runs, as with an MCP server. */
  integrations: ReadonlyMap<string, readonly string[] | undefined>;
}

export interface Objection {
  field: Key;
  message: string;
  suggestion?: string;
}

const KINDS = ['workspace', 'agent', 'domain'] as const;
const MOST_TRIED = 4;

function unknown(kind: string, name: string, known: readonly string[]): Omit<Objection, 'field'> {
  return {
    message: `There is no ${kind} "${name}", so this heuristic would not apply as written.`,
    suggestion: known.length > 0 ? `Did you mean "${closest(name.slice(0, 200), [...known])}"?` : undefined,
  };
}

function misnamed(
  { variable, text, prefix }: Comparison,
  names?: Names,
): Omit<Objection, 'field'> | undefined {
  const kind = KINDS.find((each) => each === variable);
  if (kind)
    return !names || prefix || text === '' || names[kind].includes(text)
      ? undefined
      : unknown(kind, text, names[kind]);
  if (variable !== 'action' && variable !== 'permission') return undefined;
  if (text.includes('*'))
    return {
      message: `A match takes the "*" in "${text}" literally.`,
      suggestion: `Use ${variable}.startsWith("${text.split('*')[0]}").`,
    };
  const [integration = '', ...rest] = text.split(':');
  if (prefix && rest.length === 0) return undefined;
  if (!prefix && (variable === 'action' ? rest.length === 0 : rest.length < 2)) {
    const form = variable === 'action' ? 'integration:action' : 'integration:verb:resource';
    return { message: `No ${variable} is ever "${text}".`, suggestion: `Write it as ${form}.` };
  }
  if (!names) return undefined;
  if (!names.integrations.has(integration))
    return unknown('integration', integration, [...names.integrations.keys()]);
  const actions =
    variable === 'action'
      ? names.integrations.get(integration)?.map((each) => `${integration}:${each}`)
      : undefined;
  return !actions || actions.some((each) => (prefix ? each.startsWith(text) : each === text))
    ? undefined
    : unknown('action', text, actions);
}

/** Actions that the author cannot have had in mind: of no known integration, and with no arguments. */
function strangers({ comparisons, reads }: Anatomy): Occasion[] {
  const tried = (variable: string): string[] => [
    '-',
    ...comparisons
      .filter((each) => each.variable === variable)
      .slice(0, MOST_TRIED)
      .map(({ text }) => text),
  ];
  const DAY_AND_5_HOURS = 29 * 3_600_000;
  const variations: Record<string, Partial<Occasion>[]> = {
    ...Object.fromEntries(KINDS.map((kind) => [kind, tried(kind).map((name) => ({ [kind]: name }))])),
    effect: [{ effect: false }, { effect: true }],
    price: [{ price: 0 }, { price: 1e15 }],
    time: Array.from({ length: 14 }, (_, step) => ({ at: step * DAY_AND_5_HOURS })),
  };
  let occasions: Occasion[] = [
    {
      action: '-:-',
      permission: '-:-:-',
      args: {},
      agent: '-',
      workspace: '-',
      effect: true,
      price: 0,
      at: 0,
    },
  ];
  for (const variable of reads) {
    const changes = Object.hasOwn(variations, variable) ? variations[variable]! : [{}];
    occasions = occasions.flatMap((occasion) => changes.map((change) => ({ ...occasion, ...change })));
  }
  return occasions;
}

function overreach(
  { scope }: Heuristic,
  condition: Condition,
  anatomy: Anatomy,
): Omit<Objection, 'field'> | undefined {
  const { reads, guard } = anatomy;
  if (reads.size === 0 && condition({}) === false)
    return { message: 'This match is always false.', suggestion: 'Remove it, and its effect.' };
  if (scope.actions || guard) return undefined;
  const answers = strangers(anatomy).map((occasion) => condition(matchContext(occasion)));
  if (answers.includes(undefined)) {
    return {
      message:
        'This match cannot be evaluated for an action that lacks what it reads, so it would stop unrelated actions.',
      suggestion:
        'Name the action, as in action == "crm:refund" && args.amount > 100, or test first with has(args.amount).',
    };
  }
  const narrowed =
    Object.keys(scope).length > 0 || ['action', 'permission', 'time'].some((each) => reads.has(each));
  if (narrowed || answers.includes(false)) return undefined;
  return {
    message: 'This match would stop every action.',
    suggestion:
      'Name the actions that it is about, or give it a scope. To stop everything, use "charter pause".',
  };
}

/** Finds what would make a heuristic apply to nothing, or to everything. */
export function checkHeuristic(heuristic: Heuristic, names?: Names): Objection[] {
  const { scope, match } = heuristic;
  const objections: Objection[] = [];
  const object = (field: Key, fault?: Omit<Objection, 'field'>): void => {
    if (fault) objections.push({ field, ...fault });
  };
  for (const kind of KINDS)
    for (const text of scope[`${kind}s`] ?? []) object(kind, misnamed({ variable: kind, text }, names));
  for (const text of scope.actions ?? []) {
    const whole = /^[^:]+:\*$/.test(text);
    if (!whole && text.includes('*'))
      object('action', {
        message: `"${text}" is not an action.`,
        suggestion: 'Name one, such as crm:refund, or all of an integration, such as crm:*.',
      });
    else
      object(
        'action',
        misnamed(
          { variable: 'action', ...(whole ? { text: text.slice(0, -1), prefix: true } : { text }) },
          names,
        ),
      );
  }
  if (match === undefined) return objections;
  try {
    const condition = compileMatch(match);
    const anatomy = anatomyOf(match);
    for (const comparison of anatomy.comparisons) object('match', misnamed(comparison, names));
    object('match', overreach(heuristic, condition, anatomy));
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const suggestion = /[“”‘’]/.test(match)
      ? 'Use straight quotes.'
      : /\beffect\s*:/i.test(match)
        ? 'Put each field on a line of its own.'
        : undefined;
    object('match', { message: error.message, suggestion });
  }
  return objections;
}
