import { Bus } from '@charter/bus';
import { digestOf, type Heuristic } from '@charter/constitution';
import {
  learning,
  Problem,
  requireManager,
  rootOf,
  sessionStreamOf,
  verbs,
  type Backtest,
  type Event,
  type Experiment,
  type ExperimentView,
  type ProposeRequest,
} from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Reaction, ReadModels } from '@charter/read-models';
import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import type { z } from 'zod';
import { unattended } from './gardener.ts';
import { History } from './history.ts';
import { Proposer, type Standing } from './proposer.ts';
import { Backtester } from './rules/backtest.ts';
import { endOf, verdictOn, viewOf } from './rules/trials.ts';
import { Tables } from './tables.ts';

type Design = z.output<typeof verbs.proposeExperiment.input>;
const WATCHED = ['outcome.recorded', 'experiment.ended'] as const;
const HOUR = 3_600_000;
/** How many recent runs a heuristic must have held up before it is worth an experiment. */
const WORTH_TESTING = 10;

/** Proposes experiments, stops them, and says what they showed. Policy suspends, within what a person approved. */
@Injectable()
export class Scientist implements OnModuleInit, OnApplicationBootstrap {
  private readonly reaction: Reaction<(typeof WATCHED)[number]>;

  constructor(
    private readonly bus: Bus,
    private readonly proposer: Proposer,
    private readonly history: History,
    private readonly tables: Tables,
    private readonly models: ReadModels,
    journal: Journal,
    lifecycle: Lifecycle,
  ) {
    this.reaction = new Reaction(
      { name: 'experiments', types: WATCHED, react: (event) => this.react(event) },
      journal,
      models,
    );
    lifecycle.onStop(() => this.reaction.stop());
  }

  onModuleInit(): void {
    this.bus.handle(verbs.proposeExperiment, async ({ caller, input }) => {
      requireManager(caller, 'propose an experiment');
      const { workspace } = caller;
      const standing = await this.proposer.standing();
      const heuristic = standing.charter.constitution.heuristics.find(
        ({ id, scope }) =>
          [input.heuristic, `heuristic:${input.heuristic}`].includes(id) &&
          (scope.workspaces ?? [workspace]).includes(workspace),
      );
      if (!heuristic)
        throw new Problem(
          'not-found',
          `There is no heuristic ${input.heuristic} here. A value or a permission can never be suspended.`,
        );
      if (!heuristic.effect)
        throw new Problem('invalid', `${heuristic.id} has no match, so there is nothing exact to suspend.`);
      const request = await this.design(standing, workspace, heuristic, input);
      const past = standing.experiments.map(({ id }) => id).at(-1);
      return {
        id: await this.proposer.insist({
          ...request,
          topic: JSON.stringify([request.change, past]),
          author: caller,
        }),
      };
    });
    this.bus.handle(verbs.listExperiments, async ({ caller }) => {
      const { experiments } = await this.proposer.standing();
      const own = experiments.filter(({ workspace }) => workspace === caller.workspace).reverse();
      return { items: await Promise.all(own.map((experiment) => this.view(experiment))) };
    });
  }

  onApplicationBootstrap(): void {
    this.reaction.start();
  }

  /** For each heuristic that holds up many runs without strong evidence, the costliest first. */
  async round(standing: Standing, workspace: string): Promise<ProposeRequest[]> {
    const { charter, experiments } = standing;
    const exact = unattended(standing).filter(({ effect }) => effect);
    if (
      charter.review === 'git' ||
      exact.length === 0 ||
      experiments.some((one) => one.workspace === workspace && !one.ended)
    )
      return [];
    const breathe = this.tables.pace();
    const runs = await this.history.recent({ workspace, charter, breathe }, 'outcome');
    const costs: [Heuristic, number][] = [];
    for (const heuristic of exact) {
      const { failures, successes, evidence } = await new Backtester(heuristic.match, heuristic.scope).over(
        runs,
        breathe,
      );
      const cost = failures.flagged + successes.flagged;
      if (evidence !== 'strong' && cost >= WORTH_TESTING) costs.push([heuristic, cost]);
    }
    const usual = verbs.proposeExperiment.input.parse({ heuristic: 'any' });
    costs.sort(([, one], [, other]) => other - one);
    return Promise.all(
      costs.slice(0, 1).map(([heuristic]) => this.design(standing, workspace, heuristic, usual)),
    );
  }

  async review(experiment: Experiment): Promise<void> {
    const why = endOf(experiment, await this.view(experiment), Date.now());
    if (why) await this.bus.call(learning.endExperiment, { id: experiment.id, why });
  }

  private async design(
    standing: Standing,
    workspace: string,
    heuristic: Heuristic,
    { agent, sample, hours, harm }: Design,
  ): Promise<ProposeRequest> {
    const { id, text, match, effect, provenance } = heuristic;
    const backtest = await this.backtest(standing, workspace, heuristic);
    const change = {
      heuristic: id,
      was: digestOf(heuristic),
      agent,
      sample,
      lasts: Math.ceil(hours * HOUR),
      harm,
    };
    return {
      ...{ kind: 'experiment', workspace, change, causes: [id], topic: `experiment ${id} ${change.was}` },
      summary: `Suspend ${id} for half of ${sample} sessions${agent ? ` of ${agent}` : ''}, for at most ${hours} hours or ${harm} failures`,
      details: {
        heuristic: text,
        match,
        effect,
        provenance,
        backtest,
        note: `Without it, what it would ${effect} runs as the permissions allow.`,
      },
    } as ProposeRequest;
  }

  private async backtest({ charter }: Standing, workspace: string, heuristic: Heuristic): Promise<Backtest> {
    const breathe = this.tables.pace();
    const runs = await this.history.recent({ workspace, charter, breathe }, 'outcome');
    return new Backtester(heuristic.match, heuristic.scope).over(runs, breathe);
  }

  private async view(experiment: Experiment): Promise<ExperimentView> {
    await this.tables.current();
    const roots = new Map(Object.keys(experiment.arms).map((root) => [sessionStreamOf(root), root]));
    const groups = await this.models.prisma.judged.groupBy({
      by: ['stream', 'ok'],
      where: { stream: { in: [...roots.keys()] }, basis: 'outcome' },
    });
    const ok = new Map<string, boolean>();
    for (const group of groups) {
      const root = roots.get(group.stream)!;
      ok.set(root, group.ok === true && ok.get(root) !== false);
    }
    return viewOf(experiment, ok);
  }

  private async react(event: Event<(typeof WATCHED)[number]>): Promise<void> {
    const standing = await this.proposer.standing();
    if (event.type === 'experiment.ended') return this.conclude(standing, event.facts.id);
    const root = `ses_${rootOf(event.facts.session ?? '')}`;
    for (const experiment of standing.experiments)
      if (!experiment.ended && root in experiment.arms) await this.review(experiment);
  }

  private async conclude(standing: Standing, id: string): Promise<void> {
    const experiment = standing.experiments.find((one) => one.id === id);
    const heuristic = standing.charter.constitution.heuristics.find(
      (one) => one.id === experiment?.heuristic,
    );
    if (!experiment || !heuristic || digestOf(heuristic) !== experiment.was || experiment.ended === 'stopped')
      return;
    const view = await this.view(experiment);
    const { verdict, summary, edits } = verdictOn(heuristic, view);
    const tested = `It was tested in ${experiment.workspace}${experiment.agent ? `, on ${experiment.agent}` : ''}.`;
    const details = {
      verdict,
      heuristic: heuristic.text,
      match: heuristic.match,
      experiment: view,
      backtest: await this.backtest(standing, experiment.workspace, heuristic),
      note: tested,
    };
    const change =
      edits.length > 0
        ? { kind: 'charter' as const, change: { edits } }
        : { kind: 'advice' as const, change: {} };
    await this.proposer.offer({
      ...change,
      workspace: experiment.workspace,
      summary,
      topic: `verdict ${id}`,
      causes: [id],
      details,
    });
  }
}
