import { conjunctsOf } from '@charter/constitution';
import type { Facts, PostMortemReport } from '@charter/contracts';
import { Injectable } from '@nestjs/common';
import { Analyst, type Analysis } from './analyst.ts';
import { History, type Setting } from './history.ts';
import type { Incident } from './incidents.ts';
import { Lessons, type Idea } from './lessons.ts';
import { Proposer, type Standing } from './proposer.ts';
import { Backtester, describeBacktest } from './rules/backtest.ts';
import type { Basis } from './rules/rows.ts';
import { isTransient, type Run } from './rules/runs.ts';
import { search, type Discovery } from './rules/search.ts';
import { Tables } from './tables.ts';

export type Result = Omit<PostMortemReport, 'id' | 'about'> &
  Pick<Facts['postmortem.concluded'], 'model' | 'cost'> & {
    rootCause: string;
    made?: boolean;
    records?: string[];
  };

/** A rule that holds, or one that waits for review. */
interface Cover {
  by: { heuristic: string } | { proposal: string };
  tester: Backtester;
}

function coversIn({ charter, waiting }: Standing, workspace: string, basis: Basis): Cover[] {
  const proposed = waiting.flatMap(({ id, edits }) =>
    edits.flatMap((edit) => (edit.op === 'add' ? [{ by: { proposal: id }, lesson: edit.heuristic }] : [])),
  );
  const held = charter.constitution.heuristics.map((lesson) => ({ by: { heuristic: lesson.id }, lesson }));
  return (
    [...held, ...proposed]
      .filter(({ lesson }) => lesson.match && (lesson.scope?.workspaces ?? [workspace]).includes(workspace))
      // What only asks a person does not cover people saying no again and again.
      .filter(({ by, lesson }) => basis === 'outcome' || lesson.effect === 'deny' || 'proposal' in by)
      .map(({ by, lesson }) => ({ by, tester: new Backtester(lesson.match, lesson.scope) }))
  );
}

/** An action that was stopped did no harm, unless the stopping is what is being explained. */
function counted<T extends Pick<Run, 'deeds'>>(run: T, basis: Basis): T {
  return basis === 'approval' ? run : { ...run, deeds: run.deeds.filter(({ stopped }) => !stopped) };
}

/** Goes from a failure to a proposal, or to the reason why there is none. */
@Injectable()
export class Inquiry {
  /** The last search of each history. A burst of failures shares one. */
  private readonly searches = new Map<
    string,
    { began: number; covers: string; found: Discovery | undefined }
  >();

  constructor(
    private readonly history: History,
    private readonly analyst: Analyst,
    private readonly lessons: Lessons,
    private readonly proposer: Proposer,
    private readonly tables: Tables,
  ) {}

  /** `since` is when it became known. With no incident, whatever the search finds is proposed. */
  async hold(
    id: string,
    setting: Setting,
    standing: Standing,
    since: number,
    incident?: Incident,
  ): Promise<Result> {
    const basis = incident?.basis ?? 'outcome';
    const covers = coversIn(standing, setting.workspace, basis);
    const run = incident && counted(incident, basis);
    if (run && isTransient(run)) return { finding: 'transient', rootCause: `A passing fault: ${run.fault}` };
    const cover = run && covers.find(({ tester }) => tester.flags(run));
    if (cover)
      return {
        finding: 'known',
        ...cover.by,
        rootCause: `It repeats a failure that ${Object.values(cover.by).join()} is about.`,
      };

    const causes = [id, ...(incident?.records ?? [])];
    const analysis =
      incident &&
      (await this.analyst.analyse(setting.charter, setting.workspace, incident, this.tables.stopping));
    const { rootCause, model, cost } = analysis ?? {};
    if (analysis?.transient) return { finding: 'transient', rootCause: analysis.rootCause, model, cost };
    const advised =
      incident &&
      analysis?.lesson &&
      (await this.offer(setting, ideaOf(analysis, incident, causes), analysis.rootCause));
    if (advised?.proposal) return { ...advised, model, cost };

    const searched = await this.bySearch(setting, covers, causes, since, run);
    return {
      ...searched,
      rootCause: searched.proposal ? searched.rootCause : (rootCause ?? searched.rootCause),
      model,
      cost,
    };
  }

  private async bySearch(
    setting: Setting,
    covers: Cover[],
    causes: string[],
    since: number,
    incident?: Incident,
  ): Promise<Result> {
    if (incident && 'assumption' in incident.account)
      return {
        finding: 'no-rule',
        rootCause: `${incident.about} was contradicted by ${incident.records.slice(1).join(', ')}.`,
      };
    const basis = incident?.basis ?? 'outcome';
    const found = await this.discover(setting, basis, covers, since);
    if (!found)
      return {
        finding: 'no-rule',
        rootCause: 'No simple condition separates the failures from the successes.',
      };
    const { action, match, words, topic, heldOut, confirmed } = found;
    const score = `On held-out runs, ${match} ${describeBacktest(heldOut)}.`;
    if (!confirmed)
      return { finding: 'no-rule', heldOut, rootCause: `The best condition could be chance. ${score}` };
    if (incident && !new Backtester(match).flags(incident))
      return { finding: 'no-rule', rootCause: 'It does not fit the pattern of the other failures.' };

    const [bad, all] = [heldOut.failures.flagged, heldOut.failures.flagged + heldOut.successes.flagged];
    const lesson =
      basis === 'approval'
        ? {
            text: `When ${words}, never go ahead, because people rejected ${bad} of ${all} such requests.`,
            effect: 'deny' as const,
          }
        : {
            text: `When ${words}, always ask a person first, because ${bad} of ${all} such runs failed.`,
            effect: 'approve' as const,
          };
    const records = heldOut.failures.examples.map(({ about }) => about);
    // Once a rule about this action holds, what it still lets through is a new topic.
    const held = setting.charter.constitution.heuristics.filter((one) =>
      one.match?.includes(action ?? ''),
    ).length;
    const idea = { lesson: { ...lesson, match }, topic: `${basis} ${topic} ${held}`, causes, basis, heldOut };
    return { ...(await this.offer(setting, idea, score)), heldOut, records };
  }

  /** Failures that are explained are set aside, so that the next cause can show. */
  private async discover(
    setting: Setting,
    basis: Basis,
    covers: Cover[],
    since: number,
  ): Promise<Discovery | undefined> {
    const [key, began] = [`${setting.workspace} ${basis}`, Date.now()];
    const state = { began, covers: JSON.stringify(covers.map(({ by }) => by)) };
    const last = this.searches.get(key);
    if (last && last.began > since && last.covers === state.covers) return last.found;
    const runs: Run[] = [];
    for (const whole of await this.history.recent(setting, basis)) {
      const run = counted(whole, basis);
      if ((run.ok || !isTransient(run)) && !covers.some(({ tester }) => tester.flags(run))) runs.push(run);
      await setting.breathe();
    }
    const found = await search(runs, setting.breathe);
    this.searches.set(key, { ...state, found });
    return found;
  }

  private async offer(setting: Setting, idea: Idea, rootCause: string): Promise<Result> {
    const { id, made, refused } = await this.proposer.offer((await this.lessons.draw(setting, idea)).request);
    if (refused) return { finding: 'no-rule', rootCause: `${rootCause} It cannot be proposed: ${refused}` };
    return { finding: made ? 'proposed' : 'known', proposal: id, made, rootCause };
  }
}

/** A model words one lesson differently each time, so prose has one topic for each agent's action. */
function ideaOf({ lesson }: Analysis, { about, basis, deeds }: Incident, causes: string[]): Idea {
  const last = deeds.at(-1);
  const subject = lesson?.match ? conjunctsOf(lesson.match) : last ? [last.agent, last.action] : about;
  return { lesson: lesson!, topic: `model ${JSON.stringify(subject)}`, causes, basis };
}
