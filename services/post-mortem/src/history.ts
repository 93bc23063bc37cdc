import { own, type Charter } from '@charter/charter';
import { kindOf, sessionStreamOf, type Event } from '@charter/contracts';
import { Journal, type Entry } from '@charter/event-log';
import { ReadModels, type Row } from '@charter/read-models';
import { Injectable } from '@nestjs/common';
import { prefixOf, type Basis } from './rules/rows.ts';
import type { Breathe, Deed, Run, Unit } from './rules/runs.ts';
import { SessionReader, type Visitor, type Wanted } from './rules/session-reader.ts';
import { Tables } from './tables.ts';

export type Subject = Pick<Row<'Judged'>, 'about' | 'stream' | 'session' | 'revision'>;

/** Whose history, and the charter that says what domain each agent is in. */
export interface Setting {
  workspace: string;
  charter: Charter;
  breathe: Breathe;
}

const ROWS = 500;
const RUNS_AT_ONCE = 50;
/** A search looks this far back, so that it costs the same however long the log is. */
const RECENT = { runs: 2_000, deeds: 20_000, deedsOfRun: 200 };

export function unitOf({ about, ok, session, task }: Row<'Judged'>): Unit {
  return {
    about,
    ok: ok === true,
    group: task ? `task ${task}` : kindOf(about) === 'act' ? about : (session ?? about),
  };
}

/** Reads the actions of what has an outcome from the log, a page at a time. */
@Injectable()
export class History {
  constructor(
    private readonly journal: Journal,
    private readonly models: ReadModels,
    private readonly tables: Tables,
  ) {}

  async count(workspace: string, basis: Basis): Promise<number> {
    await this.tables.current();
    return this.models.prisma.judged.count({ where: { workspace, basis, ok: { not: null } } });
  }

  /** Call `count` first, which waits for the table. */
  async *pages(workspace: string, basis: Basis): AsyncGenerator<Row<'Judged'>[]> {
    const prefix = prefixOf(workspace, basis);
    for (let after = prefix; ;) {
      const read = await this.models.prisma.judged.findMany({
        where: { id: { gt: after } },
        orderBy: { id: 'asc' },
        take: ROWS,
      });
      const rows = read.filter(({ id }) => id.startsWith(prefix));
      yield rows.filter(({ ok }) => ok !== null);
      if (rows.length < ROWS) return;
      after = rows.at(-1)!.id;
    }
  }

  /** The latest runs, oldest first, without those whose content is erased. */
  async recent(setting: Setting, basis: Basis): Promise<Run[]> {
    await this.tables.current();
    const rows = await this.models.prisma.judged.findMany({
      where: { workspace: setting.workspace, basis, ok: { not: null } },
      orderBy: [{ at: 'desc' }, { id: 'desc' }],
      take: RECENT.runs,
    });
    const runs: Run[] = [];
    for (let deeds = 0; rows.length > 0 && deeds < RECENT.deeds;) {
      const page = rows.splice(0, RUNS_AT_ONCE);
      for (const [row, run] of await this.load(setting, page)) {
        runs.push({ ...unitOf(row), ...run });
        deeds += run.deeds.length;
      }
    }
    return runs.reverse();
  }

  /** The last actions of each, in memory. */
  async load<S extends Subject>(
    setting: Setting,
    subjects: S[],
  ): Promise<Map<S, Pick<Run, 'deeds' | 'fault'>>> {
    const loaded = new Map<S, Pick<Run, 'deeds' | 'fault'>>(
      subjects.map((subject) => [subject, { deeds: [] }]),
    );
    await this.visit(setting, subjects, {
      deed: (subject, deed) => {
        const deeds = loaded.get(subject)?.deeds;
        if (deeds && deeds.push(deed) > RECENT.deedsOfRun) deeds.shift();
      },
      ended: (subject, fault) => void Object.assign(loaded.get(subject) ?? {}, { fault }),
      erased: (subject) => void loaded.delete(subject),
    });
    return loaded;
  }

  async visit<S extends Subject>(setting: Setting, subjects: S[], visitor: Visitor<S>): Promise<void> {
    for (const [stream, some] of Map.groupBy(subjects, (subject) => subject.stream)) {
      if (stream.startsWith('session-')) {
        const wanted = some.map((subject): Wanted<S> => ({
          id: kindOf(subject.about) === 'act' ? subject.about : (subject.session ?? subject.about),
          revision: subject.revision ?? undefined,
          subject,
        }));
        await this.visitSessions(setting, stream, wanted, visitor);
      } else await this.visitRecord(setting, some[0]!, visitor);
      await setting.breathe();
    }
  }

  private async visitRecord<S extends Subject>(
    setting: Setting,
    subject: S,
    visitor: Visitor<S>,
  ): Promise<void> {
    const [entry] = await this.journal.entries(subject.stream, 0, 1);
    const event = entry?.event;
    if (event?.type === 'reasoning.recorded') {
      for (const [stream, ids] of Map.groupBy(event.facts.actions ?? [], sessionStreamOf))
        await this.visitSessions(
          setting,
          stream,
          ids.map((id) => ({ id, subject })),
          visitor,
        );
    } else if (event?.type === 'run.imported') {
      const { content } = entry as Entry<'run.imported'>;
      if (!content) visitor.erased(subject);
      for (const call of content?.calls ?? []) {
        const permission = call.action.replace(':', ':call:');
        visitor.deed(subject, { ...call, ...placed(setting, event), permission, effect: true, price: 0 });
        await setting.breathe();
      }
    }
  }

  private async visitSessions<S>(
    setting: Setting,
    stream: string,
    wanted: Wanted<S>[],
    visitor: Visitor<S>,
  ): Promise<void> {
    const reader = new SessionReader(wanted, visitor, (event) => placed(setting, event));
    for (let next = 0; !reader.done;) {
      const { from, limit } = reader.pageAfter(next);
      const records = await this.journal.store.read(stream, from, limit);
      if (records.length === 0) break;
      const entries = await this.journal.open(records.filter(({ type }) => reader.reads(type)));
      if (next === 0 && entries[0]?.event.workspace !== setting.workspace) return;
      for (const entry of entries) reader.read(entry);
      next = from + records.length;
      await setting.breathe();
    }
    reader.end();
  }
}

function placed(
  { charter, workspace }: Setting,
  { at, facts: { agent } }: Pick<Event, 'at'> & { facts: { agent: string } },
): Pick<Deed, 'workspace' | 'agent' | 'domain' | 'at'> {
  return {
    workspace,
    agent,
    at,
    domain: own(own(charter.workspaces, workspace)?.agents ?? {}, agent)?.domain,
  };
}
