import { createPublicKey, type KeyObject } from 'node:crypto';
import {
  initialTree,
  totalWith,
  versionOf,
  type OpenAction,
  type Standpoint,
  type Tree,
} from '@charter/authority';
import { CONTROL_STREAM, type Event } from '@charter/contracts';
import type { Entry } from '@charter/event-log';
import { insist, keyIdOf, type Disclosure } from '@charter/proofs';
import { decidedBy } from '../decisions.ts';
import { Replay } from '../replay.ts';
import {
  checkAnswer,
  checkBasis,
  checkShadowed,
  checkStart,
  deriveClaim,
  deriveUnasked,
  objectionTo,
  type Derivation,
} from './authority.ts';
import { checkChange } from './changes.ts';
import { isGranting, openGrant, type Granting } from './evidence.ts';
import { Ledger } from './ledger.ts';

type Content = Disclosure['content'];
type Args = { args: Record<string, unknown> };

const EXAMPLES = 20;

export interface Examined {
  /** Authorisations, without those that a control event overtook. */
  actions: number;
  /** Of those, how many waited for a person or a ruling. */
  approved: number;
  /** Calls that a harness ran unchecked, in a shadow period. */
  shadowed: number;
  grants: number;
  /** Authorisations whose conditions read arguments that are gone, and the first few of their ids. */
  notDerived: { count: number; actions: string[] };
}

/** Goes over a log's events in order, and throws at the first that had no authority. */
export class Examiner {
  readonly found: Examined = {
    actions: 0,
    approved: 0,
    shadowed: 0,
    grants: 0,
    notDerived: { count: 0, actions: [] },
  };
  /** The keys that the log has introduced. Whether they can be trusted is known only at its checkpoint. */
  readonly keys = new Map<string, KeyObject>();
  private readonly replay = new Replay();
  private readonly proposed = new WeakMap<OpenAction, Args['args']>();
  /** Open actions whose latest authorisation cited a control revision that had been replaced. */
  private readonly overtaken = new WeakSet<OpenAction>();
  /** What each claim added to each limit, and the total that this made. */
  private readonly counted = new Ledger<[amount: number, total: number]>();
  /** The action that each idempotency key is bound to. */
  private readonly bound = new Ledger<string>();
  private lastChange: Event | undefined;

  /** An event before a period is not `judged`: it only sets the scene. */
  take(event: Event, content: Content, judged: boolean): void {
    const { replay } = this;
    const isControl = event.stream === CONTROL_STREAM;
    const tree = replay.treeOf(event.stream);
    if (judged) this.judge(event, content, tree);
    if (judged && isControl) checkChange(replay.control, event, this.lastChange);
    if (isControl) this.lastChange = event;
    if (event.type === 'limit.used') this.count(event);
    if (event.type === 'key.introduced' && isControl) {
      const key = createPublicKey(event.facts.publicKey);
      insist(keyIdOf(key) === event.facts.key, "That is not the key's id.");
      this.keys.set(event.facts.key, key);
    }
    replay.fold(event);

    if (event.type !== 'action.proposed' && event.type !== 'action.authorised') return;
    const action = tree?.actions.get(event.facts.id);
    if (!action) return;
    if (event.type === 'action.proposed') {
      if (typeof content === 'object') this.proposed.set(action, (JSON.parse(content.json) as Args).args);
    } else if (event.facts.control < replay.control.revision) this.overtaken.add(action);
    else if (event.facts.approval) this.overtaken.delete(action);
  }

  close(): void {
    this.counted.close();
    this.bound.close();
  }

  private judge(event: Event, content: Content, tree: Tree | undefined): void {
    if (isGranting(event)) return this.granted(event, tree);
    switch (event.type) {
      case 'action.authorised':
        return this.authorised(event, content, this.standpoint(event, tree));
      case 'action.finished': {
        const action = tree?.actions.get(event.facts.id);
        insist(action?.claim, 'It ran without authority. No authorisation of it was open.');
        return insist(
          event.facts.outcome !== 'done' || !this.overtaken.has(action),
          'It ran without authority. Its authorisation came after a change of authority that it had not seen, so it was void.',
        );
      }
      case 'action.proposed':
        return insist(
          tree && !tree.actions.has(event.facts.id),
          'Its session was over, or it was already open.',
        );
      case 'tokens.charged':
        return insist(event.facts.cost >= 0, 'It takes something off what a session has spent.');
      case 'action.shadowed':
        this.found.shadowed++;
        return checkShadowed(this.standpoint(event, tree), event);
      case 'session.started':
        return checkStart(this.standpoint(event, event.revision === 0 ? initialTree() : tree), event);
    }
  }

  private standpoint(
    { facts, at }: Event<'action.authorised' | 'action.shadowed' | 'session.started'>,
    tree: Tree | undefined,
  ): Standpoint {
    insist(tree, 'It happened without authority. Its session had not started, or was over.');
    const control = this.replay.controlAt(facts.control);
    insist(control, `It cites revision ${facts.control} of the control stream, which was not in force.`);
    return { tree, control, now: at };
  }

  private authorised(event: Event<'action.authorised'>, content: Content, standpoint: Standpoint): void {
    const { id, approval, key, control } = event.facts;
    checkBasis(standpoint, event);
    let derivation: Derivation;
    if (approval === undefined) {
      const opened = typeof content === 'object' ? (JSON.parse(content.json) as Args) : undefined;
      insist(event.sealed, 'It records no arguments.');
      derivation = deriveUnasked(decidedBy(this.replay, { event, content: opened } as Entry)!);
    } else {
      const action = standpoint.tree.actions.get(id);
      derivation = deriveClaim(standpoint, event, action && this.proposed.get(action));
    }
    const used = key ?? standpoint.tree.actions.get(id)?.repeat.key;
    if (used) {
      const earlier = this.bound.get(used.id) ?? id;
      insist(earlier === id, `Its idempotency key had been used by ${earlier}.`);
      this.bound.set(used.id, id);
    }
    if (derivation !== 'needs arguments') this.checkLimits(event, derivation);

    if (control < this.replay.control.revision) return;
    const { found } = this;
    found.actions++;
    if (approval) found.approved++;
    if (derivation === 'needs arguments' && found.notDerived.count++ < EXAMPLES)
      found.notDerived.actions.push(id);
  }

  private count({ facts, workspace, at }: Event<'limit.used'>): void {
    for (const usage of facts.usage) {
      insist(usage.amount >= 0, 'It takes something off a limit.');
      const total = totalWith(this.replay.talliesOf(workspace), usage, at);
      this.counted.set(`${workspace} ${facts.claim} ${usage.limit} ${usage.per}`, [usage.amount, total]);
    }
  }

  private checkLimits(
    { facts, workspace }: Event<'action.authorised'>,
    limits: Exclude<Derivation, string>,
  ): void {
    for (const { limit, amount, rule } of limits) {
      const counted = this.counted.get(
        `${workspace} ${facts.key?.asked ?? facts.id} ${limit.id} ${limit.per}`,
      );
      insist(
        counted && counted[0] >= amount,
        `It ran without authority. It was not counted against the limit on ${rule.pattern}.`,
      );
      insist(counted[1] <= limit.max, `It ran without authority. It passed the limit on ${rule.pattern}.`);
    }
  }

  private granted(event: Granting, tree: Tree | undefined): void {
    insist(tree, 'Its session had not started, or was over.');
    const grant = openGrant(event, this.keys);
    this.found.grants++;
    if (event.type === 'grant.issued') return;
    const { about } = event.facts;
    if (event.type === 'challenge.cleared' || !tree.requests.has(about))
      checkAnswer(tree.actions.get(about), event, grant);
    if (event.type === 'challenge.cleared') return;

    // An approval cites a charter and no control revision, so any that policy could have read will do.
    let objection: string | undefined;
    for (let revision = this.replay.control.revision; revision >= tree.cites; revision--) {
      const control = this.replay.controlAt(revision);
      if (!control || versionOf(control) !== event.facts.charter) continue;
      const found = objectionTo({ tree, control, now: event.at }, event);
      if (!found) return;
      objection ??= found;
    }
    insist(false, objection ?? `Version ${event.facts.charter} of the charter was not the one in force.`);
  }
}
