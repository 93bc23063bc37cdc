import type { ActionSpecs } from './schema.ts';

type Schema = Record<string, unknown>;

const input = (required: Record<string, Schema>, optional: Record<string, Schema> = {}): Schema => ({
  type: 'object',
  properties: { ...required, ...optional },
  required: Object.keys(required),
  additionalProperties: false,
});
const text = (description: string, more: Schema = {}): Schema => ({ type: 'string', description, ...more });
const prose = (description: string, maxLength: number): Schema =>
  text(description, { minLength: 1, maxLength });
const count = (description: string, more: Schema = {}): Schema => ({
  type: 'integer',
  minimum: 1,
  description,
  ...more,
});

const repo = text('The repository, as owner/name', { pattern: '^[\\w-]+/[\\w.-]+$' });
const pr = count('The number of the pull request');
const sha = text('The head commit that you saw; by default the current one', { pattern: '^[0-9a-f]{40}$' });

const github: ActionSpecs = {
  'read-pr': {
    description: 'Read a GitHub pull request (PR): its details, changed files, code diff and CI checks.',
    request: 'GET /repos/{+repo}/pulls/{pr}',
    permission: 'read:{+repo}/pulls/{pr}',
    input: input({ repo, pr }),
  },
  'read-file': {
    description: 'Read the contents of a source file in a GitHub repository, at any branch, tag or commit.',
    request: 'GET /repos/{+repo}/contents/{+path}',
    permission: 'read:{+repo}/{+path}',
    input: input(
      { repo, path: text('The path within the repository') },
      { ref: text('A branch, tag or commit') },
    ),
  },
  comment: {
    description: 'Post a comment on a GitHub pull request.',
    request: 'POST /repos/{+repo}/issues/{pr}/comments',
    permission: 'comment:{+repo}/pulls/{pr}',
    input: input({ repo, pr, body: prose('The comment, in Markdown', 65_000) }),
  },
  review: {
    description: 'Submit a code review on a GitHub pull request: approve it, request changes or comment.',
    request: 'POST /repos/{+repo}/pulls/{pr}/reviews',
    permission: 'review:{+repo}/pulls/{pr}',
    input: input(
      { repo, pr },
      {
        event: text('The verdict', { enum: ['APPROVE', 'REQUEST_CHANGES', 'COMMENT'], default: 'COMMENT' }),
        body: prose('The review, in Markdown; required unless it approves', 65_000),
        sha,
      },
    ),
    body: { event: '{event}', body: '{body}', commit_id: '{sha}' },
  },
  merge: {
    description: 'Merge a GitHub pull request into its base branch, at the head commit that was seen.',
    request: 'PUT /repos/{+repo}/pulls/{pr}/merge',
    permission: 'merge:{+repo}/pulls/{pr}',
    input: input(
      { repo, pr },
      { method: text('How to merge', { enum: ['merge', 'squash', 'rebase'], default: 'merge' }), sha },
    ),
    body: { merge_method: '{method}', sha: '{sha}' },
  },
  'create-issue': {
    description: 'Open a GitHub issue to report a bug or track a task.',
    request: 'POST /repos/{+repo}/issues',
    permission: 'create:{+repo}/issues',
    input: input(
      { repo, title: prose('The title', 256) },
      {
        body: prose('The description, in Markdown', 65_000),
        labels: { type: 'array', items: { type: 'string' } },
      },
    ),
  },
};

const channel = text('A channel, as #name or by its id', { minLength: 1, maxLength: 81 });
const timestamp = (description: string): Schema => text(description, { pattern: '^\\d+\\.\\d+$' });

const slack: ActionSpecs = {
  'send-message': {
    description: 'Send a message to a Slack channel, to notify, alert or update the team.',
    request: 'POST /chat.postMessage',
    permission: 'send:{channel}',
    input: input(
      { channel, text: prose('The message. It cannot mention anyone', 40_000) },
      { thread_ts: timestamp('The message to reply under') },
    ),
  },
  'read-channel': {
    description: 'Read the recent messages and conversation history of a Slack channel.',
    request: 'GET /conversations.history',
    permission: 'read:{channel}',
    input: input(
      { channel },
      {
        limit: count('How many messages', { maximum: 999, default: 50 }),
        oldest: text('Only messages after this timestamp'),
        cursor: text('The next_cursor of an earlier reply'),
      },
    ),
  },
  'add-reaction': {
    description: 'React to a Slack message with an emoji.',
    request: 'POST /reactions.add',
    permission: 'react:{channel}',
    input: input({ channel, timestamp: timestamp('The message'), name: text('The emoji, such as thumbsup') }),
  },
};

const charge = text('The id of the charge', { pattern: '^\\w+$' });
const customer = text('The id of the customer', { pattern: '^\\w+$' });
const currency = text('A three-letter code, such as usd', { pattern: '^[A-Za-z]{3}$' });
const MINOR_UNITS = "In the currency's smallest unit: 500 is $5.00, or ¥500";
const idempotency = { header: 'Idempotency-Key', hours: 24 };

const stripe: ActionSpecs = {
  'read-charge': {
    description: 'Look up one Stripe charge: the amount, status and refunds of a payment.',
    request: 'GET /v1/charges/{charge}',
    permission: 'read:charges/{charge}',
    input: input({ charge }),
  },
  'list-charges': {
    description: 'List recent Stripe charges and payments, for one customer or for all.',
    request: 'GET /v1/charges',
    permission: 'read:charges/list',
    input: input(
      {},
      { customer, limit: count('How many', { maximum: 100, default: 10 }), starting_after: charge },
    ),
  },
  'create-charge': {
    description: "Charge a customer's saved card through Stripe to collect a payment.",
    request: 'POST /v1/charges',
    permission: 'create:charges/{customer}',
    input: input({ customer, amount: count(MINOR_UNITS), currency }, { description: text('What it is for') }),
    encoding: 'form',
    idempotency,
  },
  refund: {
    description: 'Refund a Stripe charge in full or in part, giving the customer their money back.',
    request: 'POST /v1/refunds',
    permission: 'refund:charges/{charge}',
    input: input(
      { charge },
      {
        amount: count(`${MINOR_UNITS}. By default all that is not yet refunded`),
        currency,
        reason: text('Why', { enum: ['duplicate', 'fraudulent', 'requested_by_customer'] }),
      },
    ),
    body: { charge: '{charge}', amount: '{amount}', reason: '{reason}' },
    encoding: 'form',
    idempotency,
  },
};

const email: ActionSpecs = {
  send: {
    description: 'Send an email message, to notify a person or a team mailing list.',
    request: 'POST /emails',
    permission: 'send:{to}',
    input: input({
      to: text('One address', { format: 'email' }),
      subject: text('The subject line', { pattern: '^[^\\r\\n]+$' }),
      text: prose('The message, as plain text', 1_000_000),
    }),
    idempotency,
  },
};

const discord: ActionSpecs = {
  webhook: {
    description: 'Post a message to a Discord channel, to notify the team or community there.',
    request: 'POST /?wait=true',
    permission: 'send:webhook',
    input: input({ text: prose('The message. It cannot mention anyone', 2_000) }),
    body: { content: '{text}', allowed_mentions: { parse: [] } },
  },
};

const sms: ActionSpecs = {
  send: {
    description: 'Send an SMS text message to a phone, to notify or page someone urgently.',
    request: 'POST /2010-04-01/Accounts/{account}/Messages.json',
    permission: 'send:{to}',
    input: input({
      to: text('A number such as +14155550100', { pattern: '^\\+[1-9]\\d{6,14}$' }),
      text: prose('The message', 1_600),
    }),
    body: { To: '{to}', From: '{from}', Body: '{text}' },
    encoding: 'form',
    price: 0.02,
  },
};

const fetched = {
  effect: false,
  permission: 'read:{+address}',
  input: input({ url: text('A public http or https address', { maxLength: 4_096 }) }),
  price: 0.01,
};

const web: ActionSpecs = {
  'web-scrape': { ...fetched, description: 'Fetch a public web page by URL and scrape its text and links.' },
  'pdf-extract': {
    ...fetched,
    description: 'Download a PDF document by URL and extract the text of its pages.',
  },
};

const computation = (name: string, description: string, schema: Schema): ActionSpecs => ({
  [name]: { description, input: schema, permission: `run:${name}`, effect: false },
});

/** Offered only while the charter has a model for it. */
const modelled = (name: string, description: string, schema: Schema, price?: number): ActionSpecs => ({
  [name]: { ...computation(name, description, schema)[name], timeout: '2m', ...(price && { price }) },
});
const material = prose('The text', 200_000);

const compute: ActionSpecs = {
  ...computation(
    'hash',
    'Compute the checksum or hash digest of text, such as SHA-256.',
    input(
      { text: text('Hashed as UTF-8') },
      { algorithm: text('The algorithm', { enum: ['sha256', 'sha512', 'sha1', 'md5'], default: 'sha256' }) },
    ),
  ),
  ...computation(
    'statistics',
    'Calculate the sum, average, median, percentiles and standard deviation of a list of numbers.',
    input({ numbers: { type: 'array', items: { type: 'number' }, minItems: 1, maxItems: 100_000 } }),
  ),
  ...computation(
    'count-text',
    'Count the words, characters, lines and bytes in a text.',
    input({ text: text('The text', { maxLength: 200_000 }) }),
  ),
  ...computation(
    'convert-time',
    'Convert a date and time to another time zone, with its day of the week.',
    input({
      time: text('With its offset, such as 2027-03-01T09:00:00Z', { format: 'date-time' }),
      zone: text('An IANA time zone, such as Asia/Tokyo'),
    }),
  ),
  ...modelled(
    'summarize',
    'Summarize a long text or document into its key points, using a model.',
    input({ text: material }, { words: count('The most words', { maximum: 2_000, default: 150 }) }),
  ),
  ...modelled(
    'translate',
    'Translate text into another language, using a model.',
    input({ text: material, to: prose('The language, such as French', 60) }),
  ),
  ...modelled(
    'analyze-code',
    'Analyze source code for bugs, security vulnerabilities and complexity, using a model.',
    input({ code: prose('The code or diff', 200_000) }, { focus: prose('What to look for most', 500) }),
  ),
  ...modelled(
    'extract-entities',
    'Extract the names of people, organisations, places, dates and amounts from text, using a model.',
    input({ text: material }),
  ),
  ...modelled(
    'image-generate',
    'Generate an image, picture or illustration from a description, using an image model.',
    input(
      { prompt: prose('What it should show', 4_000) },
      { size: text('In pixels, such as 1024x1024', { pattern: '^[1-9]\\d{1,3}x[1-9]\\d{1,3}$' }) },
    ),
    0.04,
  ),
};

/** The actions of each kind that defines its own. */
export const BUILT_IN_ACTIONS = { github, slack, stripe, email, discord, sms, web, compute };
