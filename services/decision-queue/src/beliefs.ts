import { Bus } from '@charter/bus';
import {
  assumptionId,
  attribute,
  Problem,
  working,
  type BeliefTest,
  type Caller,
  type Draft,
} from '@charter/contracts';
import { Journal, Snapshots, Streams } from '@charter/event-log';
import { ReadModels, type Row } from '@charter/read-models';
import { Injectable } from '@nestjs/common';
import { Records } from './records.ts';
import {
  decideReliance,
  decideTest,
  evolveLoop,
  initialLoop,
  recordStreamOf,
  type Finding,
  type Loop,
} from './rules/beliefs.ts';

export interface Watch {
  id: string;
  tests: BeliefTest[];
  /** Signals from before this do not test it. */
  since: number;
}

/** The streams of reasoning records, and what rests on the beliefs among them. */
@Injectable()
export class Beliefs {
  private readonly streams: Streams<Loop>;
  private readonly watches = new Map<string, Watch[]>();

  constructor(
    private readonly bus: Bus,
    private readonly models: ReadModels,
    private readonly records: Records,
    journal: Journal,
    snapshots: Snapshots,
  ) {
    const decider = {
      version: 1,
      initial: initialLoop,
      evolve: evolveLoop,
      closed: (loop: Loop) => loop.closed,
    };
    this.streams = new Streams(decider, journal, snapshots);
  }

  read<Reply>(id: string, query: (loop: Loop, now: number) => Reply): Promise<Reply> {
    return this.streams.read(recordStreamOf(id), ({ state, now }) => query(state, now));
  }

  change(id: string, decide: (loop: Loop, now: number) => Draft[]): Promise<void> {
    return this.streams.run(recordStreamOf(id), (turn) => turn.record(decide(turn.state, turn.now)));
  }

  /** Finds a record of one of these kinds by its id, or an assumption in the charter by its name. */
  async find({ workspace }: Caller, id: string, kinds: readonly string[]): Promise<Row<'Reasoning'>> {
    await this.records.projection.sync();
    const row =
      (await this.models.get('Reasoning', id)) ??
      (await this.models.get('Reasoning', assumptionId(workspace, id)));
    if (row?.workspace === workspace && kinds.includes(row.kind)) return row;
    throw new Problem(
      'not-found',
      `There is no ${kinds.join(' or ')} ${id} in the workspace ${workspace}. See \`charter records\`.`,
    );
  }

  /** Marks beliefs as material before anything rests on them, so that no break can pass unheard. Gives their ids. */
  async rely(caller: Caller, names: readonly string[], kinds: readonly string[]): Promise<string[]> {
    const ids = (await Promise.all(names.map((name) => this.find(caller, name, kinds)))).map(({ id }) => id);
    for (const id of ids) await this.change(id, (loop) => decideReliance(loop, id, attribute(caller)));
    return ids;
  }

  /** Harmless to repeat: evidence is weighed once, and policy hears of each episode once. */
  async test(workspace: string, id: string, evidence: string, holds: boolean): Promise<void> {
    const finding = await this.streams.run(recordStreamOf(id), async (turn): Promise<Finding> => {
      const earlier = await turn.closed<Finding>(evidence);
      if (earlier) return earlier;
      const tested = decideTest(turn.state, workspace, { id, evidence, holds });
      turn.record([tested]);
      return tested.facts;
    });
    if (!finding.holds && finding.material)
      await this.bus.call(working.breakAssumption, { workspace, id, episode: finding.episode });
  }

  /** The recorded beliefs that signals test. Whoever follows the log calls `forgetWatches` as they change. */
  async watching(workspace: string): Promise<Watch[]> {
    const known = this.watches.get(workspace);
    if (known) return known;
    await this.records.projection.sync();
    const rows = await this.models.prisma.reasoning.findMany({ where: { watching: workspace } });
    const watches = rows.map(({ id, tests, at }) => ({
      id,
      tests: JSON.parse(tests!) as BeliefTest[],
      since: at,
    }));
    this.watches.set(workspace, watches);
    return watches;
  }

  forgetWatches(workspace: string): void {
    this.watches.delete(workspace);
  }
}
