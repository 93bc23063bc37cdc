import { Bus } from '@charter/bus';
import type { Model } from '@charter/charter';
import { requireManager, verbs } from '@charter/contracts';
import { ModelFailure, Models } from '@charter/models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { z } from 'zod';
import { Charters } from './charters.ts';

const CHECK_MS = 60_000;

@Injectable()
export class ModelList implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly charters: Charters,
    private readonly models: Models,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.models, async ({ caller, input }) => {
      if (input.check) requireManager(caller, 'check the models');
      const { charter } = await this.charters.current();
      const alike = Map.groupBy(Object.entries(charter.models), ([, model]) => JSON.stringify(model));
      const items = [...alike.values()].map(async (entries) => {
        const [role, model] = entries[0]!;
        const check = input.check ? await this.check(role, model) : undefined;
        return { model: model.model, provider: model.provider, roles: entries.map(([name]) => name), check };
      });
      return { items: await Promise.all(items) };
    });
  }

  private async check(role: string, configured: Model): Promise<string> {
    if (role === 'image') return 'Not checked, because an image is costly.';
    const model = { ...configured, timeout: Math.min(configured.timeout, CHECK_MS) };
    const prompt = {
      system: 'This is a connection test.',
      messages: [{ role: 'user' as const, content: 'Ready?' }],
    };
    try {
      if (role === 'embeddings') await this.models.embed(model, ['ready']);
      else await this.models.answer(model, prompt, z.object({ ready: z.boolean() }));
      return 'ok';
    } catch (error) {
      if (error instanceof ModelFailure) return error.message;
      throw error;
    }
  }
}
