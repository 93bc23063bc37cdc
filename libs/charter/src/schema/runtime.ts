import { z } from 'zod';
import { notify, type Notify } from './notify.ts';
import { duration, name, table, text } from './values.ts';

/** A dot parts a source's name from the rest of a signal's type. */
const sourceName = z
  .string()
  .regex(/^[A-Za-z0-9][\w-]{0,63}$/, 'must be up to 64 letters, digits, "_" and "-"');

const secret = name.describe('The name of a secret, never its value');
const count = z.int().min(1, 'must be at least 1');
const points = z.int().min(0, 'must be from 0 to 100').max(100, 'must be from 0 to 100');

export const oneOrMore = z
  .union([text, z.array(text).min(1, 'must not be empty')])
  .transform((written) => [written].flat());

const on = oneOrMore.describe(
  'Types of signal, such as github.pull_request.opened. Each covers those beneath it',
);
const when = text.optional().describe('A CEL condition over data and signal');

const source = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('github'),
    secret,
    self: oneOrMore.optional().describe('The logins that Charter acts as. What they cause starts no work'),
  }),
  z.strictObject({ kind: z.literal('slack'), secret }),
  z.strictObject({
    kind: z.literal('cloudevents'),
    secret: secret.describe('Senders give it as a bearer token'),
  }),
  z.strictObject({
    kind: z.literal('schedule'),
    cron: text.describe('Five fields, or six with seconds first'),
    timezone: text.default('UTC'),
  }),
]);

const registration = z.strictObject({
  subject: text.optional().describe('A template such as deploy.service:{service}'),
  schemas: table(
    z.string().regex(/^[1-9]\d{0,5}$/, 'must be a version number, such as 1'),
    z.record(z.string(), z.json()),
  ).describe('A JSON Schema for each version'),
  retired: z.boolean().default(false).describe('Refuse new signals of this type'),
});

const trigger = z.strictObject({
  on,
  when,
  subject: text.optional().describe("A template. Left out, the signal's subject"),
  task: text.describe('A template for what should be done'),
  agent: name.optional().describe('The only agent that may take the work up'),
  permissions: z.array(text).optional().describe("Templates that narrow the agent's profile"),
  observes: table(name, text).describe(
    "Templates for facts that its actions must still find, such as a pull request's head",
  ),
  budget: z.number().min(0, 'must not be negative').max(1e9).optional().describe('Dollars for one session'),
  timeout: duration.optional().describe('How long a session lasts'),
  authority: z
    .strictObject({
      execution: z.enum(['observe', 'ask', 'act']).default('ask'),
      attention: z.enum(['silent', 'inform', 'interrupt']).default('inform'),
      priority_effect: z.enum(['none', 'within_current_policy', 'propose']).default('none'),
    })
    .prefault({}),
  concurrency: count.default(10).describe('How many of its items may be taken up at once'),
  priority: points.default(50).describe('The highest goes first'),
  priority_shift: points.default(10).describe('How far an agent may move the priority'),
  supersede: z.boolean().default(false).describe('A newer signal replaces unfinished work on its subject'),
  loop_limit: count.default(20).describe('Rounds of work and reply on one subject before a person must look'),
});

const metric = z.strictObject({
  on,
  when,
  value: text.default('previous + 1').describe('CEL over data, signal and previous. Left out, it counts'),
});

const assumption = z.strictObject({
  statement: text.max(2_000, 'must be at most 2,000 characters'),
  tests: z
    .array(
      z.strictObject({
        on,
        when,
        holds: text.optional().describe('CEL that must stay true. Left out, each such signal breaks it'),
      }),
    )
    .default([]),
});

export const runtimeKeys = {
  notify,
  sources: table(sourceName, source).describe('Where signals come from'),
  signals: table(text, registration).describe('Registered types of signal'),
  triggers: table(name, trigger).describe('What turns signals into work'),
  metrics: table(name, metric).describe('Numbers that signals update'),
  assumptions: table(name, assumption).describe('What rules and decisions may rest on'),
};

export type WrittenRuntime = z.output<z.ZodObject<typeof runtimeKeys>>;
export type SignalSource = z.output<typeof source>;
export type Registration = z.output<typeof registration>;
export type Metric = z.output<typeof metric>;
export type Assumption = z.output<typeof assumption>;

export type Trigger = z.output<typeof trigger> & {
  /** A digest of what it lets a session do. */
  terms: string;
};

/** What a workspace hears, and what it does about it. */
export interface Runtime {
  notify?: Notify;
  sources: Record<string, SignalSource>;
  signals: Record<string, Registration>;
  triggers: Record<string, Trigger>;
  metrics: Record<string, Metric>;
  assumptions: Record<string, Assumption>;
}
