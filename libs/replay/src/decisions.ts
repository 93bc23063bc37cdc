import { lineage, type Case, type Control, type Session, type Tree } from '@charter/authority';
import type { Event } from '@charter/contracts';
import type { Entry } from '@charter/event-log';
import type { Decision } from '@charter/permissions';
import type { Replay } from './replay.ts';

export const DECIDING = ['action.authorised', 'action.proposed', 'action.denied', 'action.shadowed'] as const;
type Deciding = Event<(typeof DECIDING)[number]>;

/**
 * One decision, with what it was made from: `assess(control, event.workspace, line, inputs)` makes it again.
 * `tree` and `line` are as they stood just before it, until the replay goes on.
 */
export interface DecidedAction {
  event: Deciding;
  decision: Decision;
  control: Control;
  tree: Tree;
  line: Session[];
  inputs: Case;
  /** False if the arguments were erased or withheld. `inputs.args` is then empty. */
  hasArgs: boolean;
}

function decisionOf(event: Event): Decision | undefined {
  switch (event.type) {
    case 'action.authorised':
      return event.facts.approval === undefined ? 'auto' : undefined;
    case 'action.proposed':
      return 'approve';
    case 'action.denied':
      return 'deny';
    case 'action.shadowed':
      return event.facts.decision;
    default:
      return undefined;
  }
}

/** Ask before folding the event. The claim of an approved action is no new decision. */
export function decidedBy(replay: Replay, entry: Entry): DecidedAction | undefined {
  const decision = decisionOf(entry.event);
  const tree = decision && replay.treeOf(entry.event.stream);
  if (!decision || !tree) return undefined;
  const { event, content } = entry as Entry<Deciding['type']>;
  const { facts } = event;
  const { action, permission, effect, price, observed, harness } = facts;
  const overLimit = 'overLimit' in facts ? facts.overLimit : undefined;
  return {
    event,
    decision,
    control: replay.controlAt(facts.control) ?? replay.control,
    tree,
    line: lineage(tree, facts.session),
    inputs: {
      action,
      permission,
      effect,
      price,
      observed,
      harness,
      args: content?.args ?? {},
      now: event.at,
      overLimit,
    },
    hasArgs: content !== undefined,
  };
}
