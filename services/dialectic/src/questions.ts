import { setTimeout as sleep } from 'node:timers/promises';
import { canDeliberate } from '@charter/authority';
import { Bus } from '@charter/bus';
import { own } from '@charter/charter';
import {
  asKind,
  attribute,
  judgment,
  newId,
  newIdUnder,
  Problem,
  rootOf,
  verbs,
  type Caller,
  type DeliberationView,
  type Facts,
} from '@charter/contracts';
import { decideDispute, isOver, partiesOf, viewOf } from '@charter/deliberation';
import { Lifecycle } from '@charter/hosting';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Charters, type Applied } from './charters.ts';
import { Minutes } from './minutes.ts';

const LONGEST_PAUSE = 500;
const OPEN_PER_ROOT = 8;

/** Takes the plans and disputes that people and agents put up, and shows how any deliberation stands. */
@Injectable()
export class Questions implements OnModuleInit {
  /** What each root session's agents have put up at this replica, and may not be over. */
  private readonly asked = new LRUCache<string, Set<string>>({ max: 10_000, memoMethod: () => new Set() });
  private draining = false;

  constructor(
    private readonly bus: Bus,
    private readonly charters: Charters,
    private readonly minutes: Minutes,
    lifecycle: Lifecycle,
  ) {
    lifecycle.onDrain(() => void (this.draining = true));
  }

  onModuleInit(): void {
    this.bus.handle(verbs.deliberate, async ({ caller, input }) => {
      const applied = await this.charters.current();
      const agent = caller.kind === 'session' ? caller.agent : input.agent;
      if (input.agent && input.agent !== agent)
        throw new Problem('forbidden', 'A session deliberates as its own agent. Leave `agent` out.');
      if (agent && !own(own(applied.charter.workspaces, caller.workspace)?.agents ?? {}, agent))
        throw new Problem('not-found', `There is no agent named ${agent}. See \`charter agents\`.`);
      if (!canDeliberate(applied.charter)) {
        throw new Problem(
          'conflict',
          'The charter has no model for the planner, critic and adjudicator. Add `models: default:` to it, or ask a person.',
        );
      }
      return this.open(caller, applied, input, { kind: 'question', agent });
    });

    this.bus.handle(verbs.dispute, async ({ caller, input }) => {
      const applied = await this.charters.current();
      const parties = partiesOf(applied.charter, caller.workspace, input.between);
      return this.open(caller, applied, input, { kind: 'dispute', parties });
    });

    this.bus.handle(verbs.deliberation, ({ caller, input }) =>
      this.show(caller, asKind('dlb', input.id), input.wait),
    );

    this.bus.handle(judgment.settleDispute, (request) =>
      this.minutes.run(request.id, (turn) => {
        const { drafts, refusal } = decideDispute(turn.state, request);
        turn.record(drafts);
        if (refusal) throw refusal;
        return {
          id: request.id,
          about: request.id,
          state: request.approve ? 'approved' : 'rejected',
        } as const;
      }),
    );
  }

  private async open(
    caller: Caller,
    { charter, version, revision }: Applied,
    { question, wait }: { question: string; wait: number },
    subject: Pick<Facts['deliberation.opened'], 'kind' | 'agent' | 'parties'>,
  ): Promise<DeliberationView> {
    if (caller.kind === 'member' && caller.tier === 'auditor')
      throw new Problem('forbidden', 'An auditor can read deliberations, but cannot start one.');
    const session = caller.kind === 'session' ? caller.session : undefined;
    const id = session ? newIdUnder(session, 'dlb') : newId('dlb');
    if (session) await this.admit(id);
    const deadline = Date.now() + charter.dialectic.deadline;
    const facts = { ...subject, id, session, grounds: [], charter: version, charterAt: revision, deadline };
    await this.minutes
      .record(
        { type: 'deliberation.opened', by: attribute(caller), facts, content: { matter: { question } } },
        ({ opened }) => !opened,
      )
      .catch((error: unknown) => {
        this.asked.get(rootOf(id))?.delete(id);
        throw error;
      });
    return this.show(caller, id, wait);
  }

  /** An agent in a loop must crowd out neither the challenges nor an executive's queue. */
  private async admit(id: string): Promise<void> {
    const open = this.asked.memo(rootOf(id));
    for (const earlier of [...open]) if (isOver(await this.minutes.read(earlier))) open.delete(earlier);
    if (open.size >= OPEN_PER_ROOT)
      throw new Problem(
        'too-many',
        `${OPEN_PER_ROOT} plans and disputes from this session are still open. Wait for those.`,
      );
    open.add(id);
  }

  /** The work may be another replica's, so waiting looks at the log. */
  private async show(caller: Caller, id: string, wait: number): Promise<DeliberationView> {
    const until = Date.now() + wait * 1000;
    for (let pause = 20; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE)) {
      const state = await this.minutes.read(id);
      const { opened } = state;
      if (
        opened?.workspace !== caller.workspace ||
        (caller.kind === 'session' && opened.facts.session !== caller.session)
      )
        throw new Problem(
          'not-found',
          `There is no deliberation ${id} that you can see in the workspace ${caller.workspace}.`,
        );
      if (state.concluded || this.draining || Date.now() >= until)
        return viewOf(opened, state, await this.minutes.turnsOf(state), await this.minutes.opinionOf(state));
      await sleep(pause);
    }
  }
}
