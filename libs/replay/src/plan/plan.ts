import { assess, inactivityOf } from '@charter/authority';
import type { Charter } from '@charter/charter';
import type { Event, Plan } from '@charter/contracts';
import { decode, openContent, START, type Journal } from '@charter/event-log';
import { decidedBy, type DecidedAction } from '../decisions.ts';
import { keyFinder } from '../entries.ts';
import { Replay } from '../replay.ts';
import { given } from '../without-arguments.ts';
import { Rerun, type Answer } from './rerun.ts';

type Args = Record<string, unknown>;

/** Small, since a store reads a page in one go, and live actions wait meanwhile. */
const PAGE = 200;
const GROUPS = 1_000;

export interface Planning {
  charter: Charter;
  /** The charter in force, if it is another. */
  current?: Charter;
  /** Leaves out what `current` would change in the same way. */
  onlyNew?: boolean;
  /** Left out, all. */
  workspaces?: readonly string[];
  /** The most changes to list. */
  limit: number;
  /** The replay ends at the first page that begins after this. */
  until: number;
  /** Called after each event, with its time. The replay waits for what it returns. */
  pace(at: number, actions: number): Promise<void> | undefined;
}

/** Whether it was refused for something that no charter changes: a session that was over, or an unseen tool. */
function wasObstructed({ event, control, tree, line, inputs }: DecidedAction, args: Args): boolean {
  if (event.type !== 'action.denied') return false;
  if (line.length === 0 || inactivityOf(control, tree, line, event.at)) return true;
  return assess(control, event.workspace, line, { ...inputs, args }).decision !== 'deny';
}

class Planner {
  private readonly plan: Plan = {
    changed: [],
    actions: 0,
    total: 0,
    counts: { auto: 0, approve: 0, deny: 0 },
    groups: [],
    unknown: 0,
  };
  private readonly replay = new Replay();
  private readonly groups = new Map<string, Plan['groups'][number]>();
  /** The actions whose arguments some condition has read. Nothing else is decrypted. */
  private readonly examined = new Set<string>();
  private readonly planning: Planning;
  private readonly reruns: Rerun[];

  constructor(planning: Planning) {
    this.planning = planning;
    this.reruns = [planning.charter, planning.current].flatMap((charter) =>
      charter ? new Rerun(charter) : [],
    );
  }

  async run(journal: Journal): Promise<Plan> {
    const { plan, planning } = this;
    for (let position = START, more = true; more;) {
      const page = await journal.store.readAll(position, { limit: PAGE, content: true });
      ({ position, more } = page);
      const keyOf = keyFinder(journal);
      for (const record of page.items) {
        const event = decode(record);
        if (record === page.items[0] && event.at > planning.until) more = false;
        const decided = this.decisionIn(event);
        if (decided && (this.examined.has(decided.event.facts.action) || !this.judge(decided))) {
          const key = event.sealed && (await keyOf(event.sealed.key));
          const content = key && record.content && openContent(key, record.content, event.sealed!.digest);
          if (!this.judge(decided, (content as { args?: Args } | undefined)?.args)) plan.unknown++;
        }
        this.fold(event);
        const pause = planning.pace(event.at, plan.actions);
        if (pause) await pause;
      }
    }
    return { ...plan, groups: [...this.groups.values()].sort((one, other) => other.count - one.count) };
  }

  private decisionIn(event: Event): DecidedAction | undefined {
    // One that a control event overtook is void, and is decided again further on.
    if (event.type === 'action.authorised' && event.facts.control < this.replay.control.revision)
      return undefined;
    const decided = decidedBy(this.replay, { event });
    return this.planning.workspaces?.includes(event.workspace) === false ? undefined : decided;
  }

  private fold(event: Event): void {
    const { replay, reruns } = this;
    const tree = replay.treeOf(event.stream);
    const [planned, current] = reruns;
    const fold = (): void => replay.fold(event);
    planned!.across(event, tree, current ? () => current.across(event, tree, fold) : fold);
    if (event.type !== 'session.started') return;
    const control = replay.controlAt(event.facts.control) ?? replay.control;
    for (const rerun of reruns) rerun.started(event, replay.treeOf(event.stream)!, control);
  }

  /** False if that takes the arguments, and there are none. */
  private judge(decided: DecidedAction, args?: Args): boolean {
    const answers = given(args, (some) =>
      wasObstructed(decided, some) ? [] : this.reruns.map((rerun) => rerun.decide(decided, some)),
    );
    if (answers === 'needs arguments') {
      this.examined.add(decided.event.facts.action);
      return false;
    }
    this.plan.actions++;
    answers.forEach(({ decision, limits }, at) => this.reruns[at]!.settle(decided, decision, limits));
    const [answer, current = answer] = answers;
    if (answer && answer.decision !== decided.decision)
      this.note(decided, answer, answer.decision === current!.decision || undefined);
    return true;
  }

  private note(
    { event, decision: from }: DecidedAction,
    { decision: to, reason }: Answer,
    already?: true,
  ): void {
    const { plan, planning, groups } = this;
    if (already && planning.onlyNew) return;
    const { id, agent, action, permission } = event.facts;
    const shift = { from, to, workspace: event.workspace, agent, action, already };
    plan.total++;
    plan.counts[to]++;
    if (plan.changed.length < planning.limit)
      plan.changed.push({ id, ...shift, permission, at: new Date(event.at).toISOString() });
    const key = `${from} ${to} ${event.workspace} ${agent} ${action} ${already}`;
    const group = groups.get(key);
    if (group) group.count++;
    else if (groups.size < GROUPS) groups.set(key, { ...shift, count: 1, example: id, reason });
  }
}

/** Decides every action in the log again under another charter. It holds one page, and what is open. */
export function planHistory(journal: Journal, planning: Planning): Promise<Plan> {
  return new Planner(planning).run(journal);
}
