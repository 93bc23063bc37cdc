import { CharterError, type Client, type Output } from '@charter/client';
import type { ActionState, ActionView, RecordedAction } from '@charter/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT, Failure } from '../exit.ts';
import { Unreachable } from '../login/connect.ts';
import { note, oneLine } from '../terminal/output.ts';
import type { Handling } from '../verbs/handling.ts';
import { numberIn } from '../verbs/values.ts';
import { actionArguments } from './action-arguments.ts';

/** Shorter than the idle limit of the usual proxies. */
const POLL_SECONDS = 25;
const LONGEST_OUTAGE_MS = 120_000;

const EXIT_BY_STATE: Partial<Record<ActionState, number>> = {
  done: EXIT.done,
  pending: EXIT.done,
  denied: EXIT.denied,
  rejected: EXIT.denied,
};

/** A harness's call stays pending once approved, until the harness repeats it. */
function awaitsApproval({ state, runner, approved }: Partial<RecordedAction>): boolean {
  return state === 'pending' && !(runner && approved);
}

function isOutage(error: unknown): boolean {
  return error instanceof Unreachable || (error instanceof CharterError && error.status >= 502);
}

/** An approval can take days, so a restart of the server does not end the wait. */
async function follow(client: Client, id: string, seconds: number): Promise<Output<'wait'>> {
  const deadline = Date.now() + seconds * 1000;
  let action = await client.wait({ id });
  if (awaitsApproval(action) && seconds > 0 && process.stderr.isTTY) note('Waiting for approval…');
  let downSince: number | undefined;
  while ((awaitsApproval(action) || action.state === 'running') && Date.now() < deadline) {
    try {
      const wait = Math.min(POLL_SECONDS, Math.max(0, deadline - Date.now()) / 1000);
      action = await client.wait({ id, wait });
      downSince = undefined;
    } catch (error) {
      downSince ??= Date.now();
      if (!isOutage(error) || Date.now() > Math.min(deadline, downSince + LONGEST_OUTAGE_MS)) throw error;
      await sleep(250);
    }
  }
  return action;
}

/** An MCP tool's result is shown as its text, when text is all that it holds. */
function resultText(result: unknown): string {
  if (result === undefined || typeof result === 'string') return result ?? '';
  const content = (result as { content?: ({ type?: string; text?: string } | null)[] } | null)?.content;
  return Array.isArray(content) && content.length > 0 && content.every((part) => part?.type === 'text')
    ? content.map((part) => part?.text).join('\n')
    : JSON.stringify(result, null, 2);
}

function nextStep(action: ActionView): string | undefined {
  const { id, state, approval, permission } = action;
  const steps: Partial<Record<ActionState, string>> = {
    pending: awaitsApproval(action)
      ? `${approval ? `A person can allow it with \`charter approve ${approval}\`` : 'The dialectic is weighing it'}. Follow it with \`charter wait ${id}\`.`
      : 'It is approved. Repeat the same call to run it.',
    running: `Follow it with \`charter wait ${id}\`.`,
    denied: `See \`charter permissions\`. Unless a rule denies ${permission}, \`charter request\` can ask for it.`,
    unknown: `It may have happened. Check the other system, then run \`charter resolve ${id} --done\` or \`--not-done\`.`,
    stale: 'Nothing ran. Take the action again if it is still wanted.',
  };
  return steps[state];
}

const outcome = {
  render: ({ result }: ActionView) => resultText(result),
  advice: (action: ActionView) =>
    [`${action.state} ${action.id}${action.reason ? `: ${action.reason}` : ''}`, nextStep(action) ?? []]
      .flat()
      .map(oneLine)
      .join('\n'),
  exitCode: (action: ActionView) =>
    awaitsApproval(action) ? EXIT.needsApproval : (EXIT_BY_STATE[action.state] ?? EXIT.failed),
};

export const act: Handling<'act'> = {
  ...outcome,
  extend: (command) =>
    command
      .usage('<action> [--NAME VALUE ...] [options]')
      .helpOption('--help')
      .allowUnknownOption()
      .allowExcessArguments()
      .addHelpText('after', "\n`charter catalogue --action ACTION` lists an action's arguments."),
  async gather({ input, client, command }) {
    if (input.action.startsWith('-')) command.error('error: name the action first, then its arguments');
    const words = command.args.slice(1).filter((word) => word !== '--');
    if (words.length === 0) return {};
    const { items } = await client.catalogue({ action: input.action });
    const named = actionArguments(words, items[0]?.input);
    const { args = {} } = input;
    if (typeof args !== 'object' || Array.isArray(args))
      throw new Failure('--args must be a JSON object.', EXIT.usage);
    return { args: { ...args, ...named } };
  },
  async send({ input, client }) {
    const action = await client.act(input);
    return action.state === 'running' ? follow(client, action.id, Infinity) : action;
  },
};

export const wait: Handling<'wait'> = {
  ...outcome,
  omit: ['wait', 'untilAsked'],
  extend: (command) => command.option('--wait <seconds>', 'Give up after this long (default: until it ends)'),
  send({ input, client, command }) {
    const limit = command.getOptionValue('wait') as string | undefined;
    const seconds = limit === undefined ? Infinity : (numberIn(limit) ?? -1);
    if (seconds < 0) command.error('error: --wait takes a number of seconds');
    return follow(client, input.id, seconds);
  },
};

export const actions: Handling<'actions'> = {
  columns: ['id', 'at', 'state', 'shadow', 'agent', 'price', 'permission'],
};

export const resolve: Handling<'resolve'> = {
  async subject({ input, client }) {
    const { record } = await import('../terminal/layout.ts');
    const { id, action, permission, args, state, reason } = await client.wait({ id: input.id });
    const settling = input.done ? 'it happened' : 'it did not happen';
    return record({ id, action, permission, args: JSON.stringify(args), state, reason, settling });
  },
};
