import { setTimeout as sleep } from 'node:timers/promises';
import { Bus } from '@charter/bus';
import type { Model } from '@charter/charter';
import { judgment, toDollars, type Allowance, type Event } from '@charter/contracts';
import { ModelFailure, Models, worstCost, type Completion, type Prompt, type Tool } from '@charter/models';
import { Injectable } from '@nestjs/common';
import { Charters } from '../charters.ts';
import { Prompts } from '../prompts.ts';
import { conversationOf, GUIDE, quotedTask } from '../rules/conversation.ts';
import type { Run } from '../rules/run.ts';
import { Transcripts } from './transcripts.ts';

/** Between tries of a model that cannot be reached. A run may have waited hours to get this far. */
const PAUSES = [1_000, 4_000];

/** Asks the model for a run's next step, and pays for it. */
@Injectable()
export class Thinker {
  constructor(
    private readonly bus: Bus,
    private readonly models: Models,
    private readonly charters: Charters,
    private readonly prompts: Prompts,
    private readonly transcripts: Transcripts,
  ) {}

  /** Charges the last step. Policy does so once, however often it is told. */
  pay({ opened, step }: Run): Promise<Allowance> {
    const { session } = opened!.facts;
    const charges = step ? [{ id: `${session}#${step.revision}`, cost: step.cost }] : [];
    return this.bus.call(judgment.spend, { session, charges });
  }

  /** Gives the model's answer, or why the run cannot go on. */
  async think(
    run: Run,
    tools: Tool[],
    signal: AbortSignal,
  ): Promise<(Completion & { model: string }) | { failure: string }> {
    const { charter } = await this.charters.current();
    const model = charter.models.agent;
    if (!model) return { failure: 'The charter no longer has a model for agents.' };
    if (run.steps >= charter.runs.steps)
      return {
        failure: `It did not finish in ${run.steps} steps. The charter's \`runs.steps\` sets that limit.`,
      };
    const [prompt, { left }] = await Promise.all([this.promptFor(run.opened!, run.revision), this.pay(run)]);
    const dollars = toDollars(Math.max(0, left ?? 0));
    if (left !== null && worstCost(model, [prompt, tools]) > Math.max(0, left))
      return { failure: `Its budget has $${dollars} left, which may not cover another step.` };
    try {
      return { ...(await this.complete(model, { ...prompt, signal }, tools)), model: model.model };
    } catch (error) {
      if (error instanceof ModelFailure) return { failure: error.message };
      throw error;
    }
  }

  private async promptFor(opened: Event<'run.opened'>, revision: number): Promise<Prompt> {
    const { workspace, principal: owner } = opened;
    const { session, agent, work } = opened.facts;
    const caller = { kind: 'session', session, agent, owner, workspace, timedOut: false } as const;
    const [{ system, text, task }, entries] = await Promise.all([
      this.prompts.assemble({ caller, input: {} }),
      this.transcripts.upTo(session, revision),
    ]);
    const opening = work ? quotedTask(task) : text.slice(system.length);
    return { system: system + GUIDE, messages: conversationOf(opening, entries) };
  }

  private async complete(model: Model, prompt: Prompt, tools: Tool[]): Promise<Completion> {
    for (const pause of PAUSES) {
      try {
        return await this.models.complete(model, prompt, tools);
      } catch (error) {
        if (!(error instanceof ModelFailure) || error.failure !== 'unavailable') throw error;
        await sleep(pause, undefined, { signal: prompt.signal });
      }
    }
    return this.models.complete(model, prompt, tools);
  }
}
