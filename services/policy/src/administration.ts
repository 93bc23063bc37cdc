import { pauseKey, type CharterVersion } from '@charter/authority';
import { Bus } from '@charter/bus';
import { own } from '@charter/charter';
import { CONTROL_STREAM, Problem, verbs, type OutputOf } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Amendments } from './amendments.ts';
import { ControlLog } from './control-log.ts';
import { checkApart } from './large-folders.ts';
import { checkMayApply, checkMayPull, decidePause, decideShadow } from './rules/administration.ts';

const HOUR = 3_600_000;

function describe({
  version,
  hash,
  commit,
  at,
  by,
}: CharterVersion): OutputOf<typeof verbs.versions>['items'][number] {
  return { version, hash, commit, at: new Date(at).toISOString(), by };
}

/** The verbs that read and change the control stream. */
@Injectable()
export class Administration implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly control: ControlLog,
    private readonly amendments: Amendments,
  ) {}

  onModuleInit(): void {
    this.handleCharter();
    this.handleSwitches();
  }

  private handleCharter(): void {
    this.bus.handle(verbs.apply, async ({ caller, input }) => {
      checkMayApply(await this.control.current(), caller);
      const { version, ...outcome } = await this.amendments.submit(caller, await checkApart(input), input);
      return { ...describe(version), ...outcome };
    });

    this.bus.handle(verbs.pull, async ({ caller, input }) => {
      const control = await this.control.current();
      checkMayPull(control, caller);
      const version = control.versions.at((input.version ?? 0) - 1);
      if (!version)
        throw new Problem('not-found', `There is no version ${input.version}. See \`charter versions\`.`);
      const { event } = await this.journal.entry<'charter.applied'>(CONTROL_STREAM, version.revision);
      return { ...describe(version), files: event.facts.files };
    });

    this.bus.handle(verbs.versions, async () => ({
      items: (await this.control.current()).versions.map(describe).reverse(),
    }));

    this.bus.handle(verbs.agents, async ({ caller: { workspace } }) => {
      const { charter, paused } = await this.control.current();
      const items = Object.entries(own(charter.workspaces, workspace)?.agents ?? {}).map(([name, agent]) => ({
        name,
        domain: agent.domain,
        rules: agent.rules?.length ?? 0,
        paused: paused.has(pauseKey(workspace)) || paused.has(pauseKey(workspace, name)),
      }));
      return { items };
    });
  }

  private handleSwitches(): void {
    for (const [verb, paused] of [
      [verbs.pause, true],
      [verbs.resume, false],
    ] as const) {
      this.bus.handle(verb, async ({ caller, input }) => {
        await this.control.changeAs(caller, (control, person) => decidePause(control, person, paused, input));
        return { workspace: caller.workspace, agent: input.agent, paused };
      });
    }

    this.bus.handle(verbs.shadow, async ({ caller, input }) => {
      const until = Date.now() + Math.round(input.hours * HOUR);
      await this.control.changeAs(caller, (_, person) => decideShadow(person, until));
      return { workspace: caller.workspace, until: new Date(until).toISOString() };
    });
  }
}
