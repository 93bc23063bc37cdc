import { kindOf, signalStreamOf, type Event } from '@charter/contracts';
import { Journal, type Entry } from '@charter/event-log';
import { ReadModels, type Row } from '@charter/read-models';
import { Injectable } from '@nestjs/common';
import { History, type Setting } from './history.ts';
import { streamOf, type Basis } from './rules/rows.ts';
import type { Run } from './rules/runs.ts';
import { Tables } from './tables.ts';

/** A failure, with what led to it. */
export interface Incident extends Pick<Run, 'deeds' | 'fault'> {
  about: string;
  basis: Basis;
  /** The ids of the records that show it. */
  records: string[];
  /** The task, the notes of those who judged it, and the like. */
  account: Record<string, unknown>;
  /** The key of the content that it comes from. What is written about it is erased with that. */
  key: string;
}

const REPEATED = { times: 3, within: 7 * 24 * 3_600_000 };
const PAGE = 200;
const MOST_PAGES = 25;

/** Gathers the causes of a failure from the log. Each method gives nothing if there is no such failure. */
@Injectable()
export class Incidents {
  constructor(
    private readonly journal: Journal,
    private readonly models: ReadModels,
    private readonly history: History,
    private readonly tables: Tables,
  ) {}

  async ofFailure(setting: Setting, about: string): Promise<Incident | undefined> {
    await this.tables.current();
    const where = { workspace: setting.workspace, about, ok: false };
    const row = await this.models.prisma.judged.findFirst({ where, orderBy: { basis: 'desc' } });
    if (!row) return undefined;
    const run = (await this.history.load(setting, [row])).get(row);
    const outcomes = row.outcome ? await this.entriesOf(`outcome-${about}`, ['outcome.recorded']) : [];
    const account = { note: outcomes.at(-1)?.content?.note, ...(await this.contextOf(row)) };
    return {
      about,
      basis: row.basis as Basis,
      records: [row.outcome ?? about],
      account,
      key: row.stream,
      deeds: [],
      ...run,
    };
  }

  async ofRejections(
    setting: Setting,
    { workspace, at, facts }: Event<'approval.rejected'>,
  ): Promise<Incident | undefined> {
    await this.tables.current();
    const { judged } = this.models.prisma;
    const where = { workspace, basis: 'approval', ok: false };
    const latest = await judged.findFirst({ where: { ...where, about: facts.about } });
    if (!latest) return undefined;
    const rows = await judged.findMany({
      where: { ...where, action: latest.action, at: { gt: at - REPEATED.within, lte: at } },
      orderBy: { at: 'desc' },
      take: REPEATED.times,
    });
    if (rows.length < REPEATED.times) return undefined;
    const deeds = [...(await this.history.load(setting, rows.reverse())).values()].flatMap(
      (run) => run.deeds,
    );
    const account = {
      rejected: `People rejected ${latest.action} ${rows.length} times.`,
      ...(await this.contextOf(latest)),
    };
    return {
      about: latest.about,
      basis: 'approval',
      records: rows.map(({ about }) => about),
      account,
      key: latest.stream,
      deeds,
    };
  }

  async ofAssumption({ workspace }: Setting, about: string): Promise<Incident | undefined> {
    const key = streamOf(about);
    const entries = await this.entriesOf(key, ['reasoning.recorded', 'belief.tested']);
    const against = entries.flatMap(({ event }) =>
      event.type === 'belief.tested' && !event.facts.holds && event.workspace === workspace
        ? [event.facts.evidence]
        : [],
    );
    if (against.length === 0) return undefined;
    const recorded = entries.find(({ event }) => event.type === 'reasoning.recorded') as
      Entry<'reasoning.recorded'> | undefined;
    const evidence = against.slice(-REPEATED.times);
    const account = {
      assumption: recorded?.content?.statement ?? about,
      tests: recorded?.event.facts.tests,
      evidence: await Promise.all(evidence.map((id) => this.evidenceOf(id))),
    };
    return { about, basis: 'outcome', records: [about, ...evidence], account, key, deeds: [] };
  }

  /** A signal, or a record that contradicts the assumption. */
  private async evidenceOf(id: string): Promise<unknown> {
    const [entry] = await this.journal.entries(
      kindOf(id) === 'sig' ? signalStreamOf(id) : streamOf(id),
      0,
      1,
    );
    return entry?.content ?? id;
  }

  private async contextOf({ about, stream, session }: Row<'Judged'>): Promise<Record<string, unknown>> {
    if (kindOf(about) === 'dec')
      return { decision: (await this.entriesOf(stream, ['reasoning.recorded']))[0]?.content?.statement };
    const entries = session ? await this.entriesOf(stream, ['session.started', 'approval.rejected']) : [];
    const contents = entries.flatMap(({ content }) => content ?? []);
    const started = entries.find(
      ({ event }) => event.type === 'session.started' && event.facts.session === session,
    );
    const reasons = contents.flatMap((content) => ('reason' in content ? [content.reason] : []));
    return {
      task: (started as Entry<'session.started'> | undefined)?.content?.task,
      rejections: reasons.length > 0 ? reasons.slice(-REPEATED.times) : undefined,
    };
  }

  private async entriesOf<Type extends Event['type']>(stream: string, types: Type[]): Promise<Entry<Type>[]> {
    const found: Entry[] = [];
    for (let page = 0, from = 0; page < MOST_PAGES; page++) {
      const entries = await this.journal.entries(stream, from, PAGE);
      if (entries.length === 0) break;
      found.push(...entries.filter(({ event }) => types.includes(event.type as Type)));
      from += entries.length;
    }
    return found as Entry<Type>[];
  }
}
