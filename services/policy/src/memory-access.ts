import { chainOf, pauseOf, rootFacts } from '@charter/authority';
import { Bus } from '@charter/bus';
import { remembering, type RequestOf } from '@charter/contracts';
import { reach } from '@charter/permissions';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import { activeLineage } from './rules/identity.ts';
import { memoryHome, memoryObstacle } from './rules/memory.ts';
import { Trees } from './trees.ts';

/** Tells the memory service which scopes a session may use. */
@Injectable()
export class MemoryAccess implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly control: ControlLog,
    private readonly trees: Trees,
  ) {}

  onModuleInit(): void {
    this.bus.handle(remembering.access, (request) => this.access(request));
    this.bus.handle(remembering.home, async ({ workspace, line }) => {
      const actors = line.map((session) => ({ ...session, granted: [], budget: null, spent: 0 }));
      return memoryHome(await this.control.current(), workspace, actors, Date.now());
    });
  }

  private async access(request: RequestOf<typeof remembering.access>): Promise<(string | null)[]> {
    const { session, verb, scopes, below } = request;
    const control = await this.control.current();
    return this.trees.read(session, ({ state, now }) => {
      const line = activeLineage(control, state, session, now);
      const { workspace } = rootFacts(state);
      const holdsBelow = (scope: string): boolean =>
        !pauseOf(control, workspace, line) &&
        reach(chainOf(control, workspace, line), `memory:${verb}:${scope}/*`, now) === 'possible';
      return scopes.map((scope) =>
        below && holdsBelow(scope) ? null : memoryObstacle(control, workspace, line, { verb, scope, now }),
      );
    });
  }
}
