import { Bus } from '@charter/bus';
import { attribute, derivedFrom, requireManager, verbs } from '@charter/contracts';
import { Journal, recordOnce } from '@charter/event-log';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { streamOf } from './rules/rows.ts';

const AT_ONCE = 50;

/** Each run has a stream and a key of its own, outside every session, so nothing that decides ever reads it. */
@Injectable()
export class Imports implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.importRuns, async ({ caller, input: { agent, runs } }) => {
      requireManager(caller, 'import runs');
      const by = attribute(caller);
      const totals = { imported: 0, repeats: 0, failed: 0, calls: 0 };
      for (let from = 0; from < runs.length; from += AT_ONCE) {
        const recording = runs.slice(from, from + AT_ONCE).map(async ({ key, ok, task, calls }) => {
          const id = `imp_${derivedFrom(24, caller.workspace, key)}`;
          const facts = { id, ok, agent, task: task && derivedFrom(16, agent, task), calls: calls.length };
          if (
            !(await recordOnce(this.journal, streamOf(id), {
              type: 'run.imported',
              by,
              facts,
              content: { calls },
            }))
          )
            return void totals.repeats++;
          totals.imported++;
          totals.failed += Number(!ok);
          totals.calls += calls.length;
        });
        await Promise.all(recording);
      }
      return totals;
    });
  }
}
