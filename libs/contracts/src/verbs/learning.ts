import { z } from 'zod';
import { POST_MORTEM_FINDINGS } from '../events/learning.ts';
import { LIMITS } from '../limits.ts';
import { args, id, listOf, moment, name, time, verb } from './verb.ts';

const HOUR = 3_600_000;
const learning = { service: 'post-mortem', callers: ['member'] } as const;
const match = z.string().min(1).max(4_096).describe('A CEL condition, as in a heuristic');
const interval = z.array(z.number()).describe('The 95% confidence interval');

const side = z.object({
  total: z.number(),
  flagged: z.number(),
  interval,
  examples: z.array(z.object({ about: z.string(), action: z.string(), id: z.string().optional() })),
});

const backtestResult = z.object({
  match: z.string(),
  failures: side,
  successes: side,
  p: z.number().describe('The chance of so many flagged failures, were the match irrelevant'),
  evidence: z.enum(['strong', 'weak', 'none']),
  imported: z.number().describe('How many of the runs were imported'),
  doubtful: z.number().describe('Runs with an action on which the match could not be evaluated'),
  erased: z.number().describe('Runs left out because their content was erased'),
  note: z.string().optional(),
});
export type Backtest = z.output<typeof backtestResult>;

export const backtest = verb({
  ...learning,
  name: 'backtest',
  summary: 'Count the past failures and successes that a condition would have flagged',
  examples: [`charter backtest --match 'action == "crm:refund" && args.amount > 500'`],
  method: 'POST',
  path: '/v1/backtests',
  input: z.strictObject({ match, watch: id.optional().describe('A name to ask for its progress by') }),
  output: backtestResult,
  route: ({ input }) => input.watch ?? '',
  timeout: () => HOUR,
});

export const progress = verb({
  ...learning,
  name: 'progress',
  summary: 'Show how far a replay of history has got',
  examples: ['charter progress nightly'],
  method: 'GET',
  path: '/v1/progress/:watch',
  positional: ['watch'],
  input: z.strictObject({ watch: id.describe('The name that it was started with') }),
  output: z.object({ done: z.number(), total: z.number().optional(), actions: z.number() }),
  route: ({ input }) => input.watch,
});

const actionName = z.string().regex(/^[^\s:]{1,64}:\S{1,200}$/, 'must be integration:action');

export const importRuns = verb({
  ...learning,
  name: 'import',
  summary: 'Load recorded agent runs as history to test rules on',
  examples: ['charter import runs.json --integration airline'],
  method: 'POST',
  path: '/v1/imports',
  bodyLimit: LIMITS.charterBytes,
  input: z.strictObject({
    agent: name.default('imported').describe('The agent that made them'),
    runs: z
      .array(
        z.strictObject({
          key: name.describe('A run with the same key is loaded once'),
          ok: z.boolean(),
          task: name.optional().describe('Runs of one task are held out together'),
          calls: z.array(z.strictObject({ action: actionName, args })).max(10_000),
        }),
      )
      .max(LIMITS.pageSize),
  }),
  output: z.object({ imported: z.number(), repeats: z.number(), failed: z.number(), calls: z.number() }),
  timeout: () => 120_000,
});

const postMortemReport = z.object({
  id: z.string(),
  about: z.string().optional(),
  finding: z.enum(POST_MORTEM_FINDINGS),
  rootCause: z.string().optional(),
  proposal: z.string().optional(),
  heuristic: z.string().optional().describe('The one that already covers it'),
  heldOut: backtestResult.optional().describe("How the search's best condition scored on runs it never saw"),
});
export type PostMortemReport = z.output<typeof postMortemReport>;

export const postmortem = verb({
  ...learning,
  name: 'postmortem',
  summary: 'Find why something failed, and propose the heuristic that would have prevented it',
  examples: ['charter postmortem act_4k2m9x7q1c8d_m5x2k9a1f3hq7z', 'charter postmortem'],
  method: 'POST',
  path: '/v1/postmortems',
  positional: ['about'],
  input: z.strictObject({
    about: id.optional().describe('What failed. Left out, recent history is searched'),
  }),
  output: postMortemReport,
  timeout: () => HOUR,
});

export const propose = verb({
  ...learning,
  name: 'propose',
  summary: 'Propose a heuristic, for another manager to review with its back-test',
  examples: [
    `charter propose "When a refund is over 500, always ask, because most were fraud." --match 'action == "crm:refund" && args.amount > 500'`,
  ],
  method: 'POST',
  path: '/v1/proposals',
  positional: ['text'],
  input: z.strictObject({
    text: z.string().trim().min(1).max(2_000).describe('When …, always or never …, because …'),
    match: match.optional(),
    effect: z.enum(['challenge', 'approve', 'deny']).optional().describe('Of the match. approve if left out'),
    about: id.optional().describe('The failure that it comes from'),
  }),
  output: z.object({ id: z.string(), backtest: backtestResult.optional() }),
  timeout: () => HOUR,
});

export const proposals = verb({
  name: 'proposals',
  service: 'policy',
  summary: 'List the open proposals with their evidence',
  examples: ['charter proposals'],
  method: 'GET',
  path: '/v1/proposals',
  callers: ['member', 'session'],
  tool: false,
  input: z.strictObject({}),
  output: listOf(
    z.object({
      id: z.string(),
      kind: z.string(),
      summary: z.string(),
      author: z.string(),
      tightens: z.boolean().describe('Whether a manager-tier agent may decide it'),
      details: args.optional(),
    }),
  ),
});

export const patch = verb({
  name: 'patch',
  service: 'policy',
  summary: "Print a proposal's change to the charter folder, as a unified diff",
  examples: ['charter patch prp_5d1c0a9e77b290be4c1f'],
  method: 'GET',
  path: '/v1/proposals/:id/patch',
  callers: ['member'],
  positional: ['id'],
  input: z.strictObject({ id: id.describe('An open or accepted proposal') }),
  output: z.object({ id: z.string(), patch: z.string() }),
});

const LEARNERS = ['post-mortem', 'gardener', 'scientist', 'auditor'] as const;

export const learn = verb({
  ...learning,
  name: 'learn',
  summary: 'Make the scheduled round of search, gardener, scientist and auditor now',
  examples: ['charter learn', 'charter learn gardener'],
  method: 'POST',
  path: '/v1/rounds',
  positional: ['role'],
  input: z.strictObject({ role: z.enum(LEARNERS).optional().describe('Only this one') }),
  output: listOf(z.object({ id: z.string(), role: z.enum(LEARNERS), summary: z.string() })),
  timeout: () => HOUR,
});

export const proposeExperiment = verb({
  ...learning,
  name: 'experiment propose',
  summary: 'Propose to suspend one heuristic for a sample of sessions',
  examples: ['charter experiment propose no-friday-refunds --agent clerk --sample 40'],
  method: 'POST',
  path: '/v1/experiments',
  positional: ['heuristic'],
  input: z.strictObject({
    heuristic: name.describe("The heuristic's id"),
    agent: name.optional().describe('Only sessions of this agent'),
    sample: z.int().min(2).max(LIMITS.experimentSample).default(60).describe('Sessions, half as controls'),
    hours: z.number().positive().max(2_160).default(336).describe('The longest that it runs'),
    harm: z.int().min(1).max(100).default(3).describe('Failures without the heuristic that stop it'),
  }),
  output: z.object({ id: z.string() }),
  timeout: () => HOUR,
});

const arm = z.object({ sessions: z.number(), failed: z.number(), ok: z.number() });

const experiment = z.object({
  id: z.string(),
  heuristic: z.string(),
  state: z.enum(['running', 'harm', 'complete', 'time', 'stopped']),
  until: time,
  trial: arm,
  control: arm,
  difference: interval.describe('How much more often the trial fails: the 95% confidence interval'),
});
export type ExperimentView = z.output<typeof experiment>;

export const listExperiments = verb({
  ...learning,
  name: 'experiment list',
  summary: 'List the experiments that run, and the latest that have ended',
  examples: ['charter experiment list'],
  method: 'GET',
  path: '/v1/experiments',
  input: z.strictObject({}),
  output: listOf(experiment),
});

export const stopExperiment = verb({
  name: 'experiment stop',
  service: 'policy',
  summary: 'End an experiment, which restores its heuristic for everyone',
  examples: ['charter experiment stop exp_5d1c0a9e77b290be4c1f'],
  method: 'DELETE',
  path: '/v1/experiments/:id',
  callers: ['member'],
  positional: ['id'],
  input: z.strictObject({ id: id.describe('The experiment') }),
  output: z.object({ id: z.string() }),
});

const critique = z.object({
  deliberations: z.number(),
  genuine: z.number().describe('Objections that were conceded or upheld'),
  answered: z.number().describe('Objections that the critic withdrew once answered'),
  overruled: z.number(),
  ratio: z.number().nullable().describe('genuine / (genuine + answered)'),
  interval,
  verdict: z.enum(['genuine', 'performative', 'too-few']),
});
export type Critique = z.output<typeof critique>;

export const genuineness = verb({
  ...learning,
  name: 'genuineness',
  summary: 'Show the Dialectical Genuineness Ratio, in all and for each pair of models',
  examples: ['charter genuineness --since 7d'],
  method: 'GET',
  path: '/v1/genuineness',
  input: z.strictObject({ since: moment.default('30d') }),
  output: critique.extend({
    threshold: z.number(),
    items: z.array(critique.extend({ critic: z.string(), planner: z.string() })),
  }),
});
