import { Bus } from '@charter/bus';
import { assemblePrompt } from '@charter/constitution';
import { policy, verbs } from '@charter/contracts';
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
      const { revision, ...briefing } = await this.bus.call(policy.briefing, request);
      const { charter, version } = await this.charters.at(revision);
      const { workspace } = request.caller;
      const { text, layers, stablePrefix } = assemblePrompt(charter.constitution, { ...briefing, workspace });
      return { text, layers, stablePrefix, charter: version };
    });
  }
}
