import type { Bus } from '@charter/bus';
import type { Model } from '@charter/charter';
import type { Attempt, ModelAccess, ModelJob } from '@charter/connectors';
import { judgment, Problem, toDollars } from '@charter/contracts';
import { asData, DATA_NOTICE, ModelFailure, worstCost, type Models, type Spend } from '@charter/models';
import type { Charters } from './charters.ts';

type Role = Parameters<ModelAccess['has']>[0];

/** Lends the charter's models to compute actions, and charges their tokens to the session that acted. */
export class ModelDesk implements ModelAccess {
  constructor(
    private readonly bus: Bus,
    private readonly charters: Charters,
    private readonly models: Models,
  ) {}

  has(role: Role): boolean {
    return !!this.charters.current.charter.models[role];
  }

  async answer(
    { instructions, args, form }: ModelJob,
    attempt: Attempt,
    signal: AbortSignal,
  ): Promise<unknown> {
    const model = this.modelFor('compute');
    const { id, session = '' } = attempt;
    const prompt = {
      system: `${instructions} ${DATA_NOTICE}`,
      messages: [{ role: 'user' as const, content: asData('arguments', args) }],
    };
    const { left } = await this.bus.call(judgment.spend, { session, charges: [] });
    if (left !== null && worstCost(model, prompt) > Math.max(0, left)) {
      const dollars = toDollars(Math.max(0, left));
      throw new Problem(
        'forbidden',
        `The budget has $${dollars} left, which may not cover the model's tokens.`,
      );
    }
    const pay = ({ cost }: Spend): Promise<unknown> =>
      this.bus.call(judgment.spend, { session, charges: [{ id: `${id}#tokens`, cost }] });
    try {
      const { value, spend } = await this.models.answer(model, { ...prompt, signal }, form);
      await pay(spend);
      return value;
    } catch (error) {
      if (error instanceof ModelFailure) await pay(error.spend);
      throw error;
    }
  }

  async draw(prompt: string, size: `${number}x${number}` | undefined, signal: AbortSignal): Promise<unknown> {
    return this.models.draw(this.modelFor('image'), { prompt, size }, signal);
  }

  private modelFor(role: Role): Model {
    const model = this.charters.current.charter.models[role];
    if (model) return model;
    throw new Problem('conflict', `The charter no longer has a model for the role ${role}.`);
  }
}
