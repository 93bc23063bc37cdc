import { Bus } from '@charter/bus';
import { kindOf, LIMITS, Problem, running, type Draft, type Facts, type RunEnd } from '@charter/contracts';
import { GatewayAddress } from '@charter/hosting';
import { Injectable } from '@nestjs/common';
import { hasUnheard, isUnmoved, nextMove, type Run } from '../rules/run.ts';
import { awaitedBy, isRepeatable, requestFor, sequelTo, type Request } from '../rules/run-tools.ts';
import { Door, TurnedAway } from './door.ts';
import { Thinker } from './thinker.ts';
import { Transcripts } from './transcripts.ts';

/** A run's own event, before it is credited to the session. */
type Note = {
  [Type in Extract<keyof Facts, `run.${string}`>]: Pick<Draft<Type>, 'type' | 'content'> & {
    facts?: Omit<Facts[Type], 'session'>;
  };
}[Extract<keyof Facts, `run.${string}`>];

const NO_ADDRESS =
  "The dialectic service cannot reach the gateway. Set its CHARTER_URL to the gateway's address.";
const OVERTAKEN =
  "This call was not made, because a person's message came first. Read it, then decide again.";
const IN_DOUBT =
  'Charter restarted during this call, so nobody knows whether it took effect. Check before repeating it.';

function finish(end: RunEnd, result: string): Note {
  return { type: 'run.finished', facts: { end }, content: { result } };
}

/** Moves a run on, one recorded move at a time, so that whoever resumes it repeats nothing that was recorded. */
@Injectable()
export class Runner {
  constructor(
    private readonly bus: Bus,
    private readonly gateway: GatewayAddress,
    private readonly transcripts: Transcripts,
    private readonly thinker: Thinker,
  ) {}

  /** Whether there is nothing to do for now: it is paused, or what it waits for is still open. */
  async isHeld(run: Run): Promise<boolean> {
    if (run.finished) return false;
    const on = run.waitingOn;
    const standing = await this.bus.call(running.standing, { session: run.opened!.facts.session, on });
    if (standing.over !== undefined) return false;
    if (standing.paused) return true;
    if (on === undefined || hasUnheard(run)) return false;
    return kindOf(on) === 'ses' ? !(await this.transcripts.read(on)).closed : standing.waiting;
  }

  /** Works until the run is closed or held. */
  async work(session: string, signal: AbortSignal): Promise<void> {
    const { url } = this.gateway;
    const token = url && (await this.bus.call(running.admit, { session }));
    const door = token ? new Door(url, token, signal) : undefined;
    for (let run = await this.transcripts.read(session); !run.closed && !(await this.isHeld(run));) {
      signal.throwIfAborted();
      run = await this.move(run, door, signal).catch(async (error: unknown) => {
        const isRefusal = error instanceof TurnedAway || (error as Problem).code === 'unauthenticated';
        if (isRefusal && (await this.whyOver(session))) return this.transcripts.read(session);
        throw error;
      });
    }
  }

  private async whyOver(session: string): Promise<string | undefined> {
    return (await this.bus.call(running.standing, { session })).over;
  }

  private async move(run: Run, door: Door | undefined, signal: AbortSignal): Promise<Run> {
    const next = nextMove(run);
    if (run.step?.answered === 0) await this.thinker.pay(run);
    if (next === 'conclude') return this.conclude(run);
    const over = await this.whyOver(run.opened!.facts.session);
    if (next === 'close') return this.close(run, over ? undefined : door);
    if (over) return this.record(run, finish('stopped', `Its session is over: ${over}.`));
    if (!door) return this.record(run, finish('failed', NO_ADDRESS));
    if (next === 'brief') return this.brief(run, door);
    return next === 'answer' ? this.answer(run, door) : this.think(run, door, signal);
  }

  private async brief(run: Run, door: Door): Promise<Run> {
    const { task, ...status } = await door.call({ name: 'status', input: {} });
    if (status.error) throw new Problem('unavailable', String(status.error));
    return this.record(run, { type: 'run.briefed', content: { status } });
  }

  private async think(run: Run, door: Door, signal: AbortSignal): Promise<Run> {
    const thought = await this.thinker.think(run, await door.tools(), signal);
    if ('failure' in thought) return this.record(run, finish('failed', thought.failure));
    const { model, spend, text, toolCalls } = thought;
    const calls = toolCalls.slice(0, LIMITS.callsPerStep).map(({ name, input }) => ({ name, input }));
    const truncated = thought.truncated || undefined;
    return this.record(run, {
      type: 'run.stepped',
      facts: { model, ...spend, calls: calls.length, heard: run.steered, truncated },
      content: { text, calls },
    });
  }

  private async answer(run: Run, door: Door): Promise<Run> {
    const { session } = run.opened!.facts;
    const { revision, answered } = run.step!;
    const call = (await this.transcripts.contentAt<'run.stepped'>(session, revision))!.calls[answered]!;
    const answer = (result: unknown, from: Run = run): Promise<Run> =>
      this.record(from, { type: 'run.answered', content: { tool: call.name, result } });

    const request = requestFor(call, `${session}#${revision}.${answered}`);
    if ('error' in request) return answer(request);
    if (run.waitingOn) return answer(await this.sequel(run, run.waitingOn, request, door));
    if (run.calling && !isRepeatable(request)) return answer({ error: IN_DOUBT });
    if (!run.calling && hasUnheard(run)) return answer({ error: OVERTAKEN });

    const calling = run.calling ? run : await this.record(run, { type: 'run.calling' });
    const reply = await door.call(request);
    const on = awaitedBy(request, reply);
    // A run that followed itself would wait for ever.
    if (on === undefined || on === session) return answer(reply, calling);
    return this.record(calling, { type: 'run.waiting', facts: { on } });
  }

  /** A person's message ends a wait early, and then this says that the thing is still open. */
  private async sequel(run: Run, on: string, request: Request, door: Door): Promise<object> {
    const { args, ...reply } = await door.call(sequelTo(on, request));
    if (request.name !== 'request') return { id: on, ...reply };
    const standing = await this.bus.call(running.standing, { session: run.opened!.facts.session, on });
    const state = standing.over === undefined && standing.waiting ? 'pending' : 'settled';
    return { approval: on, state, permissionsNow: reply.items };
  }

  private async conclude(run: Run): Promise<Run> {
    const { revision, truncated } = run.step!;
    const said = await this.transcripts.contentAt<'run.stepped'>(run.opened!.facts.session, revision);
    const text = said?.text.trim();
    const note = truncated
      ? finish('failed', "Its answer was cut off at the model's `max_tokens`.")
      : text
        ? finish('done', text)
        : finish('failed', 'The model answered with nothing.');
    return this.record(run, note, (now) => !hasUnheard(now));
  }

  /** Nobody may be following work that a trigger started, so its failure is raised with a person. */
  private async close(run: Run, door: Door | undefined): Promise<Run> {
    const { session, parent, work } = run.opened!.facts;
    if (work && !parent && run.finished!.end === 'failed') {
      const why = await this.transcripts.contentAt<'run.finished'>(session, run.finished!.revision);
      await door?.call({ name: 'concern', input: { text: `The run for ${work} failed. ${why?.result}` } });
    }
    await door?.call({ name: 'end', input: { id: session, unlessWaiting: true } });
    return this.record(run, { type: 'run.closed' });
  }

  /** The revision check, not the lease, is what keeps two replicas from both making a move. */
  private record(run: Run, note: Note, isStillDue: (now: Run) => boolean = () => true): Promise<Run> {
    const { workspace, principal, actor, facts } = run.opened!;
    const { session } = facts;
    const draft = { ...note, by: { workspace, principal, actor }, facts: { ...note.facts, session } };
    return this.transcripts.change(session, (turn) => {
      if (!isUnmoved(run, turn.state)) throw new Error(`Another replica has moved the run ${session} on`);
      if (isStillDue(turn.state)) turn.record([draft as Draft]);
    });
  }
}
