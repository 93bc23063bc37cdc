import { Bus } from '@charter/bus';
import { digestOf } from '@charter/constitution';
import { Problem, verbs, type Backtest, type Lesson, type ProposeRequest } from '@charter/contracts';
import { ReadModels } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Backtests } from './backtests.ts';
import type { Setting } from './history.ts';
import { Progress } from './progress.ts';
import { Proposer } from './proposer.ts';
import { describeBacktest } from './rules/backtest.ts';
import type { Basis } from './rules/rows.ts';
import { Tables } from './tables.ts';

const QUOTED = 300;
const PROSE = 'It has no match, so it cannot be back-tested: there is no evidence for it yet.';

export interface Idea {
  lesson: Lesson;
  topic: string;
  causes: string[];
  basis?: Basis;
  /** Set if a search found it. That score, and not the one on all of history, is then its evidence. */
  heldOut?: Backtest;
}

/** Puts a new heuristic to review, with its back-test. */
@Injectable()
export class Lessons implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly backtests: Backtests,
    private readonly proposer: Proposer,
    private readonly progress: Progress,
    private readonly tables: Tables,
    private readonly models: ReadModels,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.propose, async ({ caller, input: { text, match, effect, about } }) => {
      if (caller.tier === 'auditor')
        throw new Problem('forbidden', 'An auditor reads, and proposes nothing.');
      if (effect && !match)
        throw new Problem('invalid', 'An effect needs a --match that says when it applies.');
      const { workspace } = caller;
      const { charter, waiting } = await this.proposer.standing();
      await this.tables.current();
      const cause =
        about && (await this.models.prisma.judged.findFirst({ where: { workspace, about, ok: false } }));
      if (about && !cause)
        throw new Problem('not-found', `No failure is recorded about ${about}. See \`charter outcome\`.`);

      const lesson = { text, match, effect: match === undefined ? undefined : (effect ?? 'approve') };
      const twin = charter.constitution.heuristics.find(
        (one) =>
          digestOf({ ...one, scope: {} }) === digestOf(lesson) &&
          (one.scope.workspaces ?? [workspace]).includes(workspace),
      );
      if (twin) throw new Problem('conflict', `The charter already has this, as ${twin.id}.`);
      const open = waiting.find(
        (one) =>
          one.workspace === workspace &&
          one.edits.some(
            (edit) => edit.op === 'add' && digestOf({ ...edit.heuristic, scope: {} }) === digestOf(lesson),
          ),
      );
      if (open) throw new Problem('conflict', `The same was proposed as ${open.id}.`);

      const idea = {
        lesson,
        topic: `${digestOf(lesson)} ${Date.now()}`,
        causes: cause ? [cause.outcome ?? cause.about] : [],
      };
      const setting = { workspace, charter, breathe: this.tables.pace() };
      const { request, backtest } = await this.progress.watch(caller, undefined, () =>
        this.draw(setting, idea),
      );
      return { id: await this.proposer.insist({ ...request, author: caller }), backtest };
    });
  }

  /** What one workspace learns binds that workspace alone, as its evidence and its reviewers come from there. */
  async draw(
    setting: Setting,
    { lesson, topic, causes, basis, heldOut }: Idea,
  ): Promise<{ request: ProposeRequest; backtest?: Backtest }> {
    const { workspace, charter } = setting;
    const { text, match, effect } = lesson;
    const backtest = match === undefined ? undefined : await this.backtests.run(setting, match, basis);
    const scope = Object.keys(charter.workspaces).length > 1 ? { workspaces: [workspace] } : undefined;
    const evidence = heldOut ?? backtest;
    const score = evidence
      ? `${heldOut ? 'on held-out runs it ' : ''}${describeBacktest(evidence)}`
      : 'prose, so no evidence';
    const words = text.length > QUOTED ? `${text.slice(0, QUOTED).toWellFormed()}…` : text;
    const details = {
      ...{ heuristic: text, match, effect, evidence: evidence?.evidence ?? 'none', backtest, heldOut },
      note: !match
        ? PROSE
        : basis === 'approval'
          ? 'Here a failure is a rejection, and a success is an approval.'
          : undefined,
    };
    const change = { edits: [{ op: 'add' as const, heuristic: { ...lesson, scope } }] };
    return {
      backtest,
      request: {
        kind: 'charter',
        workspace,
        topic,
        causes,
        change,
        details,
        summary: `New heuristic: ${words} (${score})`,
      },
    };
  }
}
