import { z } from 'zod';

const secret = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'Give the name of a secret, such as crm-token, and not its value')
  .describe('The name of a secret, never its value');

const url = z
  .url({ protocol: /^https?$/, error: 'Give an address that starts with http:// or https://' })
  .refine((text) => !/^[^/]*\/\/[^/]*@|[?#]/.test(text), 'Leave out any user, password, query and fragment');

const timeout = z
  .union([z.number().positive().max(3600), z.string().regex(/^[1-9]\d{0,3}(ms|s|m)$/)], {
    error: 'Give seconds, or a duration such as 500ms, 30s or 5m',
  })
  .describe('How long a call may take: seconds, or a duration such as 5m. The default is 30 seconds');

const price = z.number().nonnegative().describe('Dollars charged to the budget for each call');
const headerName = z.string().regex(/^[\w-]+$/, 'Give the name of an HTTP header');

const permission = z
  .string()
  .regex(
    /^[a-z][a-z0-9_-]*:(?:[^{}*]|\{\+?[^{}+/*]+\})+$/,
    'Write verb:resource without the name of the integration, such as "refund:orders/{order}"',
  )
  .describe('The permission that a call needs, as verb:resource. {x} fills one segment and {+x} several');

const auth = z
  .discriminatedUnion('type', [
    z.strictObject({ type: z.literal('bearer') }),
    z.strictObject({ type: z.literal('header'), name: headerName, prefix: z.string().optional() }),
    z.strictObject({ type: z.literal('query'), name: z.string().min(1) }),
    z.strictObject({
      type: z.literal('basic'),
      user: z.string().optional().describe('Left out, the secret is user:password'),
    }),
    z.strictObject({
      type: z.literal('oauth'),
      token_url: url,
      client_id: z.string().min(1),
      scope: z.string().optional(),
      audience: z.string().optional(),
    }),
    z
      .strictObject({ type: z.literal('webhook') })
      .describe('The secret is an address, and its path is called'),
  ])
  .describe('How the secret is sent. The default is a bearer token');

const precondition = z
  .strictObject({
    action: z.string().describe('An action of this integration that only reads'),
    args: z
      .record(z.string(), z.json())
      .optional()
      .describe('Its arguments; "{x}" is this call\'s argument x'),
    pick: z.string().optional().describe('A dotted path into its answer, such as head.sha'),
  })
  .describe('A read whose answer must be unchanged when the action runs');

const tuning = { price: price.optional(), timeout: timeout.optional() };

const governance = {
  ...tuning,
  description: z.string().optional().describe('One sentence, which `charter find` searches'),
  permission: permission.optional(),
  effect: z.boolean().optional().describe('False if the action changes nothing'),
  precondition: precondition.optional(),
};

const httpAction = z.strictObject({
  ...governance,
  request: z
    .string()
    .regex(
      /^(GET|HEAD|POST|PUT|PATCH|DELETE) \/(?:[^\s{}#]|\{\+?[^\s{}+/]+\})*$/,
      'Write a method and a path, such as "POST /orders/{order}/refunds"',
    )
    .describe("A method and a path. Other arguments form the body, or a GET's query"),
  input: z.record(z.string(), z.unknown()).optional().describe('JSON Schema of the arguments'),
  query: z.array(z.string()).optional().describe('Arguments that go in the query whatever the method'),
  body: z.json().optional().describe('The body, if not simply the other arguments; "{x}" is the argument x'),
  encoding: z.enum(['json', 'form']).optional().describe('How the body is written. The default is json'),
  idempotency: z
    .strictObject({ header: headerName, hours: z.number().positive() })
    .optional()
    .describe("The header that carries the action's id, and for how long the service remembers it"),
});

const actionName = z.string().regex(/^[A-Za-z0-9][\w.-]*$/, 'Use letters, digits, "-", "_" and "."');
const adjustments = z.record(z.string(), z.strictObject(governance)).optional();

const endpoint = {
  url: url.optional().describe('The address of the service'),
  secret: secret.optional(),
  auth: auth.optional(),
  headers: z.record(headerName, z.string()).optional().describe('Sent with every request; not for secrets'),
  timeout: timeout.optional(),
};

const tunable = {
  timeout: timeout.optional(),
  actions: z.record(z.string(), z.strictObject(tuning)).optional().describe('Prices and time-outs by action'),
};
const service = { ...tunable, url: endpoint.url, secret };

export const integrationSchema = z.discriminatedUnion('kind', [
  z
    .strictObject({ kind: z.literal('http'), ...endpoint, url, actions: z.record(actionName, httpAction) })
    .describe('An HTTP API, action by action'),
  z
    .strictObject({
      kind: z.literal('mcp'),
      ...endpoint,
      command: z.array(z.string()).min(1).optional().describe('A program and its arguments, for stdio'),
      env: z
        .record(z.string().regex(/^[A-Za-z_]\w*$/), z.union([z.string(), z.strictObject({ secret })]))
        .optional()
        .describe("The program's environment: text, or { secret: NAME }"),
      root: z
        .string()
        .optional()
        .describe('The folder that relative paths start from. The default is the first folder in `command`'),
      actions: adjustments.describe('By tool. Without an entry a tool needs INTEGRATION:call:TOOL'),
    })
    .describe('An MCP server: `command` for stdio, `url` for HTTP'),
  z
    .strictObject({
      kind: z.literal('openapi'),
      ...endpoint,
      document: z.string().min(1).describe('An OpenAPI 3 file in the charter folder, JSON or YAML'),
      actions: adjustments.describe('Changes to the actions that the document gives'),
    })
    .describe('Every operation of an OpenAPI 3 document'),
  z
    .strictObject({
      kind: z.literal('github'),
      ...service,
      app: z
        .strictObject({ id: z.union([z.int(), z.string()]), installation: z.int().positive() })
        .optional()
        .describe("For a GitHub App. The secret is then the App's private key"),
    })
    .describe('GitHub pull requests, files and issues'),
  z.strictObject({ kind: z.literal('slack'), ...service }).describe('Slack channels, with a bot token'),
  z.strictObject({ kind: z.literal('stripe'), ...service }).describe('Stripe charges and refunds'),
  z
    .strictObject({ kind: z.literal('email'), ...service, from: z.string().min(3).describe('The sender') })
    .describe('Email through Resend'),
  z
    .strictObject({ kind: z.literal('discord'), ...service })
    .describe("A Discord channel. The secret is its webhook's address"),
  z
    .strictObject({
      kind: z.literal('sms'),
      ...service,
      account: z.string().regex(/^\w+$/).describe('The account SID'),
      from: z.string().min(3).describe('The sending number, in quotes'),
    })
    .describe('Text messages through Twilio'),
  z
    .strictObject({ kind: z.literal('web'), ...tunable })
    .describe('Public web pages and PDF files, at a price'),
  z.strictObject({ kind: z.literal('compute'), ...tunable }).describe('Local computations'),
]);

export type IntegrationConfig = z.infer<typeof integrationSchema>;
export type Kind = IntegrationConfig['kind'];
export type ConfigOf<K extends Kind> = Extract<IntegrationConfig, { kind: K }>;
export type Auth = z.infer<typeof auth>;
export type Precondition = z.infer<typeof precondition>;

/** An action as a charter writes it. Built-in actions are written the same way. */
export type ActionSpec = Partial<z.infer<typeof httpAction>>;
export type ActionSpecs = Record<string, ActionSpec>;
