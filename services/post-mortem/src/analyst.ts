import type { Charter } from '@charter/charter';
import { assemblePrompt, compileMatch, MATCH_VARIABLES } from '@charter/constitution';
import { Problem, type Lesson } from '@charter/contracts';
import { asData, DATA_NOTICE, ModelFailure, Models } from '@charter/models';
import { logger } from '@charter/telemetry';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Incident } from './incidents.ts';
import { Backtester } from './rules/backtest.ts';

const SHOWN = { actions: 40, characters: 2_000 };

const FORM = z.object({
  rootCause: z.string().min(1).max(2_000),
  transient: z.boolean().describe('True if it was chance or an outage, which no rule would have prevented'),
  heuristic: z
    .object({
      text: z.string().min(1).max(600).describe('When …, always or never …, because …'),
      match: z
        .string()
        .max(1_000)
        .nullable()
        .describe('CEL that is true of the action that went wrong, or null'),
      effect: z.enum(['challenge', 'approve', 'deny']).nullable(),
    })
    .nullable(),
});

const BRIEF = `Find the root cause of this failure, and the one heuristic that would have prevented it, if there is one.
A match is CEL over ${MATCH_VARIABLES.join(', ')}. It must name its action, as in: action == "crm:refund" && args.amount > 500
The heuristic is kept for good and shown to every agent, so put nothing personal in it.
${DATA_NOTICE}`;

export interface Analysis {
  rootCause: string;
  transient: boolean;
  lesson?: Lesson;
  model: string;
  cost: number;
}

function clipped(value: unknown): unknown {
  const json = JSON.stringify(value) ?? '';
  return json.length > SHOWN.characters ? `${json.slice(0, SHOWN.characters).toWellFormed()}…` : value;
}

/** A rule that would not have fired on this failure is no lesson from it. */
function wouldHavePrevented(match: string, { deeds }: Incident): boolean {
  try {
    return deeds.length === 0 ? !!compileMatch(match) : new Backtester(match).flags({ deeds });
  } catch (error) {
    if (error instanceof Problem) return false;
    throw error;
  }
}

/** Asks the post-mortem model. Whatever it says is only a proposal, which is back-tested and then reviewed. */
@Injectable()
export class Analyst {
  constructor(private readonly models: Models) {}

  /** Nothing if there is no model, or no usable answer. */
  async analyse(
    charter: Charter,
    workspace: string,
    incident: Incident,
    signal: AbortSignal,
  ): Promise<Analysis | undefined> {
    const model = charter.models['post-mortem'];
    if (!model) return undefined;
    const { deeds, fault, account } = incident;
    const about = [...new Set(deeds.map(({ agent }) => agent))];
    const { system } = assemblePrompt(charter.constitution, { agent: 'post-mortem', workspace, about });
    const actions = deeds.slice(-SHOWN.actions).map(({ agent, action, permission, args, stopped }) => ({
      agent,
      action,
      permission,
      stopped,
      args: clipped(args),
    }));
    const parts = Object.entries({ ...account, fault }).filter(([, value]) => value !== undefined);
    const content = [
      ...parts.map(([name, value]) => asData(name, clipped(value))),
      asData('actions', actions),
    ].join('\n');
    try {
      const prompt = {
        system: `${system}\n\n${BRIEF}`,
        messages: [{ role: 'user' as const, content }],
        signal,
      };
      const { value, spend } = await this.models.answer(model, prompt, FORM);
      const { rootCause, transient, heuristic } = value;
      const { text, match, effect } = heuristic ?? {};
      const exact =
        match && wouldHavePrevented(match, incident) ? { match, effect: effect ?? 'approve' } : undefined;
      const lesson = text && (exact || !match) ? { text, ...exact } : undefined;
      return { rootCause, transient, lesson, model: model.model, cost: spend.cost };
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      logger.warn(
        { cause: error.message },
        'The post-mortem model gave no answer, so history is searched instead',
      );
      return undefined;
    }
  }
}
