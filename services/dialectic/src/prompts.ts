import { Bus } from '@charter/bus';
import { assemblePrompt, type Prompt } from '@charter/constitution';
import { policy, verbs, type RequestOf } from '@charter/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Charters } from './charters.ts';

/** A session keeps the version that it was spawned under, so its prompt is the same each time it asks. */
@Injectable()
export class Prompts implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly charters: Charters,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.prompt, async (request) => {
      const { text, layers, stablePrefix, charter } = await this.assemble(request);
      return { text, layers, stablePrefix, charter };
    });
  }

  async assemble(
    request: RequestOf<typeof policy.briefing>,
  ): Promise<Prompt & { charter: number; task?: string }> {
    const { revision, ...briefing } = await this.bus.call(policy.briefing, request);
    const { charter, version } = await this.charters.at(revision);
    const prompt = assemblePrompt(charter.constitution, { ...briefing, workspace: request.caller.workspace });
    return { ...prompt, charter: version, task: briefing.task };
  }
}
