import { isDeepStrictEqual } from 'node:util';
import { Bus } from '@charter/bus';
import { formatFaults, own, parseCharter, type Charter, type Files } from '@charter/charter';
import { Problem, trust, verbs, type Plan, type RequestOf } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { planHistory } from '@charter/replay';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Progress } from './progress.ts';
import { Proposer } from './proposer.ts';
import { Tables } from './tables.ts';

type Request = RequestOf<typeof verbs.plan>;

/** A pipeline that may apply a charter sees what it would change everywhere. */
function workspacesFor(caller: Request['caller'], { workloads }: Charter): string[] | undefined {
  if (caller.kind === 'member') return caller.administers ? undefined : caller.workspaces;
  if (own(workloads, caller.name)?.apply) return undefined;
  throw new Problem('forbidden', 'Only a person, or a workload with `apply: true`, may plan a charter.');
}

/** Replays history under a folder, or under a proposal. */
@Injectable()
export class Plans implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly proposer: Proposer,
    private readonly progress: Progress,
    private readonly tables: Tables,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.plan, ({ caller, input }) => this.plan(caller, input.files, input));
    this.bus.handle(verbs.preview, async ({ caller, input }) => {
      const files = await this.bus.call(trust.preview, { caller, id: input.id });
      return this.plan(caller, files, { ...input, onlyNew: true });
    });
  }

  private plan(
    caller: Request['caller'],
    files: Files,
    { watch, limit, onlyNew }: Omit<Request['input'], 'files'> & { onlyNew?: true },
  ): Promise<Plan> {
    return this.progress.watch(caller, watch, async (gauge) => {
      const { charter: current, founded } = await this.proposer.standing();
      const workspaces = workspacesFor(caller, current);
      const parsed = parseCharter(files);
      if ('faults' in parsed) throw new Problem('invalid', formatFaults(parsed.faults));
      const { charter } = parsed;
      const [until, breathe] = [Date.now(), this.tables.pace()];
      // A log does not know its length, so progress is through its time.
      gauge.total = until - founded;
      return planHistory(this.journal, {
        ...{ charter, workspaces, limit, onlyNew, until },
        current: isDeepStrictEqual(charter, current) ? undefined : current,
        pace(at, actions) {
          gauge.done = Math.max(0, at - founded);
          gauge.actions = actions;
          return breathe();
        },
      });
    });
  }
}
