import {
  manages,
  attribute,
  Problem,
  type Caller,
  type Draft,
  type Event,
  type Micros,
  type RunEnd,
  type RunView,
} from '@charter/contracts';

/** The most messages that people may give one run. */
const MOST_MESSAGES = 100;

/** One run's stream, folded. */
export interface Run {
  opened?: Event<'run.opened'>;
  revision: number;
  briefed: boolean;
  steps: number;
  cost: Micros;
  /** The model's last answer, and how many of its calls have been answered. */
  step?: { revision: number; cost: Micros; calls: number; answered: number; truncated: boolean };
  /** The next call to answer may have been sent. */
  calling: boolean;
  waitingOn?: string;
  /** How many messages people have given it, and how many of those the model has read. */
  steered: number;
  heard: number;
  finished?: { end: RunEnd; revision: number };
  closed: boolean;
}

export function initialRun(): Run {
  return {
    revision: -1,
    briefed: false,
    steps: 0,
    cost: 0,
    calling: false,
    steered: 0,
    heard: 0,
    closed: false,
  };
}

export function evolveRun(before: Run, event: Event): Run {
  const { revision } = event;
  const run = { ...before, revision };
  switch (event.type) {
    case 'run.opened':
      return { ...run, opened: event };
    case 'run.briefed':
      return { ...run, briefed: true };
    case 'run.stepped': {
      const { cost, calls, heard, truncated = false } = event.facts;
      const step = { revision, cost, calls, answered: 0, truncated };
      return { ...run, step, heard, steps: run.steps + 1, cost: run.cost + cost };
    }
    case 'run.calling':
      return { ...run, calling: true };
    case 'run.waiting':
      return { ...run, waitingOn: event.facts.on };
    case 'run.answered': {
      const step = run.step && { ...run.step, answered: run.step.answered + 1 };
      return { ...run, step, calling: false, waitingOn: undefined };
    }
    case 'run.steered':
      return { ...run, steered: run.steered + 1 };
    case 'run.finished':
      return { ...run, finished: { end: event.facts.end, revision }, waitingOn: undefined };
    case 'run.closed':
      return { ...run, closed: true };
    default:
      return run;
  }
}

export function hasUnheard({ steered, heard }: Run): boolean {
  return steered > heard;
}

/** Whether a run stands where it did, but for people's messages, which can come at any time. */
export function isUnmoved(before: Run, now: Run): boolean {
  return now.revision - now.steered === before.revision - before.steered;
}

export function nextMove(run: Run): 'close' | 'brief' | 'answer' | 'conclude' | 'think' {
  const { finished, briefed, step } = run;
  if (finished) return 'close';
  if (!briefed) return 'brief';
  if (step && step.answered < step.calls) return 'answer';
  return step?.calls === 0 && !hasUnheard(run) ? 'conclude' : 'think';
}

export function stateOf({ closed, finished, waitingOn }: Run): RunView['state'] {
  return closed ? finished!.end : waitingOn ? 'waiting' : 'running';
}

/** People see their workspace's runs, a program those that it started, and a session its own and its children's. */
export function openingFor(caller: Caller, id: string, { opened }: Run): Event<'run.opened'> {
  const isVisible =
    opened?.workspace === caller.workspace &&
    (caller.kind === 'session'
      ? caller.session === id || caller.session === opened.facts.parent
      : caller.kind === 'member' || attribute(caller).principal === opened.principal);
  if (isVisible) return opened;
  throw new Problem(
    'not-found',
    `There is no run ${id} that you can see in the workspace ${caller.workspace}. \`charter spawn --run\` starts one.`,
  );
}

export function decideSteer(run: Run, caller: Caller, id: string, message: string): Draft[] {
  const by = attribute(caller);
  if (openingFor(caller, id, run).principal !== by.principal && !manages(caller))
    throw new Problem('forbidden', 'A run may be steered by its owner or a manager.');
  if (run.finished) throw new Problem('conflict', `${id} has ended. \`charter follow ${id}\` shows how.`);
  if (run.steered >= MOST_MESSAGES)
    throw new Problem('too-many', `A run takes ${MOST_MESSAGES} messages. End it, and spawn another.`);
  return [{ type: 'run.steered', by, facts: { session: id }, content: { message } }];
}
