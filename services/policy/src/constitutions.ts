import type { CharterVersion, Control } from '@charter/authority';
import { Bus } from '@charter/bus';
import type { Charter } from '@charter/charter';
import {
  CONTROL_STREAM,
  policy,
  Problem,
  sessionStreamOf,
  verbs,
  type Briefed,
  type Drift,
  type RequestOf,
  type SessionCaller,
} from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import { checkAgent, checkMayPull } from './rules/administration.ts';
import { equip } from './rules/briefing.ts';
import { driftOf } from './rules/drift.ts';
import { activeLineage } from './rules/identity.ts';
import { Trees } from './trees.ts';

function versionIn({ versions }: Control, version = versions.length): CharterVersion {
  const found = versions[version - 1];
  if (!found) throw new Problem('not-found', `There is no version ${version}. See \`charter versions\`.`);
  return found;
}

/** Says which version of the constitution a session has, and how two versions differ. */
@Injectable()
export class Constitutions implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly control: ControlLog,
    private readonly trees: Trees,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.drift, (request) => this.drift(request));
    this.bus.handle(policy.briefing, async ({ caller, input }) => {
      const control = await this.control.current();
      const { agent, task, skills } = input;
      if (caller.kind === 'session') {
        if ((agent ?? caller.agent) !== caller.agent || task !== undefined || skills !== undefined)
          throw new Problem('invalid', 'A session can ask only for its own prompt, as it was spawned.');
        return this.asSpawned(control, caller);
      }
      if (agent === undefined)
        throw new Problem(
          'invalid',
          'A prompt is for an agent. Name one, or use a session token. See `charter agents`.',
        );
      checkAgent(control, caller.workspace, agent);
      return {
        ...equip(control, caller.workspace, agent, skills),
        about: [],
        task,
        revision: versionIn(control).revision,
      };
    });
  }

  private async asSpawned(control: Control, { session }: SessionCaller): Promise<Briefed> {
    const line = await this.trees.read(session, ({ state, now }) =>
      activeLineage(control, state, session, now),
    );
    const { event, content } = await this.journal.entry<'session.started'>(
      sessionStreamOf(session),
      line.at(-1)!.revision,
    );
    const { agent, domains = [], skills = [], charter } = event.facts;
    const about = line.slice(0, -1).map((ancestor) => ancestor.agent);
    return {
      agent,
      domains,
      skills,
      about,
      task: content?.task,
      revision: versionIn(control, charter).revision,
    };
  }

  private async drift({ caller, input }: RequestOf<typeof verbs.drift>): Promise<Drift> {
    const control = await this.control.current();
    checkMayPull(control, caller);
    const [since, until] = [versionIn(control, input.since), versionIn(control, input.until)];
    if (since.version > until.version)
      throw new Problem('invalid', '--since must not be later than --until.');
    const charterAt = async ({ revision }: CharterVersion): Promise<Charter> =>
      (await this.journal.entry<'charter.applied'>(CONTROL_STREAM, revision)).event.facts.charter as Charter;
    return {
      since: since.version,
      until: until.version,
      versions: control.versions
        .slice(since.version, until.version)
        .map(({ version, at, by }) => ({ version, at: new Date(at).toISOString(), by })),
      ...driftOf(await charterAt(since), await charterAt(until)),
    };
  }
}
