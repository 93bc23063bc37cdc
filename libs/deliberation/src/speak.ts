import type { ModelRole } from '@charter/charter';
import { toDollars, type DeliberationFailure, type Micros } from '@charter/contracts';
import { ModelFailure, NO_SPEND, worstCost, type Models, type Spend } from '@charter/models';
import { formFor } from './forms.ts';
import { resolveCitation, type Brief, type Spoken, type Step } from './procedure.ts';
import { promptFor } from './prompts.ts';

/** A larger matter goes to a person whole, since cutting it could hide the part that matters. */
const LONGEST_MATTER = 100_000;

/** Roles that share a model still differ in how they sample it. Some Anthropic models refuse any temperature. */
const TEMPERATURES: Partial<Record<ModelRole, number>> = {
  planner: 0.4,
  critic: 0.8,
  adjudicator: 0,
  'constitutional-adjudicator': 0,
};

export interface Terms {
  signal?: AbortSignal;
  /** What the paying session's budget has left. */
  left?: Micros | null;
}

/** A turn that gave nothing usable. */
export function silence(
  { charter }: Brief,
  { speaker, role, round, party }: Step,
  failure: DeliberationFailure,
  text: string,
  spend: Spend = NO_SPEND,
): Spoken {
  const model = charter.models[role]?.model ?? '';
  const points = [{ kind: 'failure' as const, text, cites: [] }];
  return { speaker, round, party, model, ...spend, claims: 0, cites: [], fates: {}, failure, points };
}

/** Takes one turn. Whatever a model does, this gives a turn; it throws only when the signal aborts. */
export async function speak(
  models: Pick<Models, 'answer'>,
  brief: Brief,
  turns: readonly Spoken[],
  step: Step,
  { signal, left }: Terms = {},
): Promise<Spoken> {
  const { speaker, role, round, party } = step;
  const fail = (failure: DeliberationFailure, text: string, spend?: Spend): Spoken =>
    silence(brief, step, failure, text, spend);
  const configured = brief.charter.models[role];
  if (!configured) return fail('no-model', `The charter has no model for the ${role}.`);
  if (JSON.stringify(brief.matter).length > LONGEST_MATTER)
    return fail('too-large', 'It has more than 100,000 characters, which is too long to deliberate on.');

  const usual = configured.provider === 'anthropic' ? undefined : TEMPERATURES[role];
  const model = { ...configured, temperature: configured.temperature ?? usual };
  const prompt = promptFor(brief, turns, step);
  if (worstCost(model, prompt) > Math.max(0, left ?? Infinity)) {
    const dollars = toDollars(Math.max(0, left ?? 0));
    return fail(
      'budget',
      `The session's budget has $${dollars} left, which may not cover the ${speaker}'s turn.`,
    );
  }

  try {
    const { value, spend } = await models.answer(
      model,
      { ...prompt, signal },
      formFor(speaker, brief, turns),
    );
    const invented = value.points.flatMap(({ cites }) => cites).find((id) => !resolveCitation(brief, id));
    if (invented !== undefined)
      return fail(
        'invented-citation',
        `The ${speaker} cited ${JSON.stringify(invented)}, which does not exist.`,
        spend,
      );
    const points = value.points.map((point) => ({
      ...point,
      cites: [...new Set(point.cites.map((id) => resolveCitation(brief, id)!.id))],
    }));
    const claims = points.filter(({ kind }) => kind === 'claim').length;
    const cites = [...new Set(points.flatMap((point) => point.cites))];
    return { speaker, round, party, model: model.model, ...spend, ...value, claims, cites, points };
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    return fail(error.failure, `As the ${speaker}, ${error.message}`, error.spend);
  }
}
