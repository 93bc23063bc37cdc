import {
  attribute,
  byService,
  derivedFrom,
  Problem,
  requireManager,
  rootOf,
  type Attribution,
  type Authority,
  type Caller,
  type Draft,
  type Event,
  type Facts,
  type WorkEnd,
} from '@charter/contracts';

/** A signal this soon after work on its subject may be a reply to that work. */
const ECHO_WINDOW = 5 * 60_000;
const ATTEMPTS = 3;
const UNFINISHED_SUGGESTIONS = { root: 100, workspace: 5_000 };

export interface Item extends Pick<
  Facts['work.opened'],
  'id' | 'trigger' | 'agent' | 'subject' | 'priority' | 'round' | 'asOf'
> {
  state: 'open' | 'held' | 'taken';
  /** The priorities that an agent may give it. */
  bounds: [number, number];
  attempts: number;
  /** The root of the session that suggested it. */
  suggester?: string;
  session?: string;
  proposal?: { id: string; priority: number };
}

/** The unfinished work of one trigger, oldest first. */
export interface Lane {
  workspace: string;
  concurrency: number;
  items: Map<string, Item>;
  taken: number;
  /** For each subject that was lately worked on: the round of that work, and until when a signal follows on it. */
  rounds: Map<string, { round: number; until: number }>;
  closed: Map<string, unknown>;
}

/** A work item's id names its lane. Suggestions have a lane with no trigger. */
export function workIdOf(workspace: string, trigger: string | undefined, cause: string): string {
  return `wrk_${derivedFrom(12, workspace, trigger)}_${derivedFrom(16, cause)}`;
}

export function laneStreamOf(id: string): string {
  return `trigger-${rootOf(id)}`;
}

export function initialLane(): Lane {
  return {
    workspace: '',
    concurrency: Infinity,
    items: new Map(),
    taken: 0,
    rounds: new Map(),
    closed: new Map(),
  };
}

function letGo(lane: Lane, item: Item, at: number): void {
  if (item.state !== 'taken') return;
  lane.taken--;
  for (const [subject, { until }] of lane.rounds) if (until < at) lane.rounds.delete(subject);
  const round = Math.max(item.round, lane.rounds.get(item.subject)?.round ?? 0);
  lane.rounds.set(item.subject, { round, until: at + ECHO_WINDOW });
}

export function evolveLane(lane: Lane, event: Event): Lane {
  lane.workspace = event.workspace;
  if (event.type === 'trigger.failed') lane.closed.set(event.facts.id, true);
  if (event.type === 'work.opened') {
    const { id, trigger, agent, subject, priority, shift, round, asOf, concurrency = Infinity } = event.facts;
    const bounds: Item['bounds'] = [Math.max(0, priority - shift), Math.min(100, priority + shift)];
    const suggester = trigger === undefined ? rootOf(event.actor) : undefined;
    lane.items.set(id, {
      id,
      trigger,
      agent,
      subject,
      priority,
      round,
      asOf,
      suggester,
      bounds,
      state: 'open',
      attempts: 0,
    });
    lane.concurrency = concurrency;
  }
  const item = 'id' in event.facts ? lane.items.get(event.facts.id) : undefined;
  if (!item) return lane;
  switch (event.type) {
    case 'work.held':
      item.state = 'held';
      break;
    case 'work.resumed':
      Object.assign(item, { state: 'open', round: 1, attempts: 0 });
      lane.rounds.delete(item.subject);
      break;
    case 'work.taken':
      Object.assign(item, { state: 'taken', session: event.facts.session, attempts: item.attempts + 1 });
      lane.taken++;
      lane.rounds.set(item.subject, { round: item.round, until: Infinity });
      break;
    case 'work.released':
      letGo(lane, item, event.at);
      Object.assign(item, { state: 'open', session: undefined });
      break;
    case 'work.closed':
      letGo(lane, item, event.at);
      lane.items.delete(item.id);
      lane.closed.set(item.id, true);
      break;
    case 'priority.proposed':
      item.proposal = { id: event.facts.proposal, priority: event.facts.priority };
      break;
    case 'priority.changed':
      item.priority = event.facts.priority;
      if (event.facts.proposal) item.proposal = undefined;
      break;
    case 'priority.dropped':
      item.proposal = undefined;
      break;
  }
  return lane;
}

export function byQueue(workspace: string): Attribution {
  return byService('decision-queue', workspace);
}

function dropping({ id, proposal }: Item, by: Attribution): Draft[] {
  return proposal ? [{ type: 'priority.dropped', by, facts: { id, proposal: proposal.id } }] : [];
}

export function decideClose(
  item: Item | undefined,
  state: WorkEnd,
  by: Attribution,
  cause?: string,
): Draft[] {
  if (!item) return [];
  const facts = { id: item.id, state, session: item.session };
  return [...dropping(item, by), { type: 'work.closed', by, causes: cause ? [cause] : undefined, facts }];
}

export interface Opening {
  by: Attribution;
  causes: string[];
  facts: Omit<Facts['work.opened'], 'round'>;
  supersede?: boolean;
  loopLimit?: number;
  /** When its signal arrived. */
  at: number;
}

export function checkRoomToSuggest({ items }: Lane, id: string, session: string): void {
  if (items.has(id)) return;
  const { root, workspace } = UNFINISHED_SUGGESTIONS;
  const own = [...items.values()].filter(({ suggester }) => suggester === rootOf(session));
  if (own.length < root && items.size < workspace) return;
  const many =
    own.length < root
      ? `${workspace} suggestions in this workspace`
      : `${root} suggestions from this session`;
  throw new Problem('too-many', `${many} are unfinished. A person can end one with \`charter outcome\`.`);
}

/** Deliveries can overtake one another, so where both signals say when they happened, that decides which is newer. */
export function decideOpen(
  lane: Lane,
  { by, causes, facts, supersede, loopLimit = Infinity, at }: Opening,
): Draft[] {
  const { id, trigger, subject, asOf = Infinity } = facts;
  if (trigger === undefined) checkRoomToSuggest(lane, id, by.actor);
  const last = lane.rounds.get(subject);
  const round = last && at <= last.until ? last.round + 1 : 1;
  const rivals = supersede ? [...lane.items.values()].filter((item) => item.subject === subject) : [];
  const opened: Draft = { type: 'work.opened', by, causes, facts: { ...facts, round } };
  const newer = rivals.find((item) => (item.asOf ?? -Infinity) > asOf);
  if (newer)
    return [opened, { type: 'work.closed', by, causes: [newer.id], facts: { id, state: 'superseded' } }];
  const drafts = [opened, ...rivals.flatMap((item) => decideClose(item, 'superseded', by, id))];
  if (round <= loopLimit) return drafts;
  const reason = `${loopLimit} rounds of work on it each brought a new signal, which looks like a loop`;
  return [...drafts, { type: 'work.held', by, facts: { id, reason } }];
}

/**
 * Announces as many items as there is room for, the highest priority first. One that has been attempted is never
 * announced again, since running its agent unasked could repeat what it did.
 */
export function decideReady(lane: Lane, among: Iterable<Item> = lane.items.values()): Draft[] {
  return [...among]
    .filter(({ state, attempts }) => state === 'open' && attempts === 0)
    .flatMap(({ id, trigger, agent, priority }) =>
      trigger && agent ? [{ facts: { id, trigger, agent }, priority }] : [],
    )
    .sort((one, other) => other.priority - one.priority)
    .slice(0, Math.max(0, Math.min(lane.concurrency - lane.taken, 1_000)))
    .map(({ facts }) => ({ type: 'work.ready', by: byQueue(lane.workspace), causes: [facts.id], facts }));
}

export function unfinished(lane: Lane, id: string): Item {
  const item = lane.items.get(id);
  if (item) return item;
  throw new Problem('conflict', `${id} has ended. \`charter why ${id}\` shows how.`);
}

export function checkTakeable(lane: Lane, id: string, concurrency = Infinity): void {
  const { state, session, trigger } = unfinished(lane, id);
  if (state === 'taken') throw new Problem('conflict', `${id} has been taken up by ${session}.`);
  if (state === 'held')
    throw new Problem('conflict', `${id} is held until a person has looked. See \`charter queue\`.`);
  if (lane.taken >= concurrency) {
    throw new Problem(
      'too-many',
      `The trigger ${trigger} lets ${concurrency} of its items be taken up at once. Wait for one to end.`,
    );
  }
}

export function decideRelease(lane: Lane, id: string, session: string): Draft[] {
  const item = lane.items.get(id);
  if (item?.session !== session) return [];
  const by = byQueue(lane.workspace);
  const released: Draft = { type: 'work.released', by, causes: [session], facts: { id } };
  if (item.attempts < ATTEMPTS) return [released];
  return [
    released,
    { type: 'work.held', by, facts: { id, reason: `${ATTEMPTS} sessions stopped with no outcome` } },
  ];
}

export interface Move {
  caller: Caller;
  /** What the calling session's own work lets it do. */
  effect: Authority['priority_effect'];
  priority: number;
  /** The id to use, should it be a proposal. */
  proposal: string;
  reason?: string;
}

export function decidePriority(item: Item, { caller, effect, priority, proposal, reason }: Move): Draft[] {
  const by = attribute(caller);
  const { id, bounds } = item;
  const content = reason === undefined ? undefined : { reason };
  if (caller.kind !== 'session') requireManager(caller, 'change a priority');
  else if (effect === 'none') {
    throw new Problem(
      'forbidden',
      "This session's work has no effect on priorities. Raise a `concern` instead.",
    );
  } else if (effect === 'propose') {
    const facts = { id, proposal, from: item.priority, priority, agent: caller.agent };
    const asked = priority === item.priority || priority === item.proposal?.priority;
    return asked ? [] : [...dropping(item, by), { type: 'priority.proposed', by, content, facts }];
  } else if (priority < bounds[0] || priority > bounds[1]) {
    throw new Problem(
      'forbidden',
      `The charter lets an agent set this priority from ${bounds[0]} to ${bounds[1]}.`,
    );
  }
  // A person's own choice answers any proposal. An agent's does not.
  const answered = caller.kind === 'session' ? [] : dropping(item, by);
  return [...answered, { type: 'priority.changed', by, content, facts: { id, priority } }];
}

export function decideProposed(item: Item, approve: boolean, by: Attribution): Draft[] {
  const { id, proposal } = item;
  if (!approve || !proposal) return dropping(item, by);
  return [
    { type: 'priority.changed', by, facts: { id, priority: proposal.priority, proposal: proposal.id } },
  ];
}
