import { Bus } from '@charter/bus';
import {
  CONTROL_STREAM,
  ERASING,
  momentOf,
  Problem,
  verbs,
  type Event,
  type OutputOf,
  type RequestOf,
} from '@charter/contracts';
import { Journal, START, type StoredRecord } from '@charter/event-log';
import {
  cover,
  hashOfRange,
  leafHash,
  lineOf,
  markerLine,
  rootOfLeaves,
  signStatement,
} from '@charter/proofs';
import { discloser } from '@charter/replay';
import { Signer } from '@charter/vault';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from '../control-log.ts';
import { checkMayExport } from '../rules/audit.ts';
import { asOfNow } from '../rules/identity.ts';
import { readCursor, writeCursor, type Cursor } from './cursor.ts';
import { LogTree } from './log-tree.ts';
import { Notary } from './notary.ts';

const PAGE = 900;

type Request = RequestOf<typeof verbs.exportLog>;

function skipping(records: readonly StoredRecord[], from: number): string[] {
  return cover(from, from + records.length).map(({ level, index: nth }) => {
    const index = nth * 2 ** level;
    const leaves = records.slice(index - from, index - from + 2 ** level).map(({ hash }) => leafHash(hash));
    return markerLine({ skipped: { index, level, hash: rootOfLeaves(leaves) } });
  });
}

/** Writes an export a page at a time, keeping nothing between pages. */
@Injectable()
export class Exports implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly control: ControlLog,
    private readonly tree: LogTree,
    private readonly notary: Notary,
    private readonly signer: Signer,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.exportLog, (request) => this.page(request));
  }

  private async page({ caller, input }: Request): Promise<OutputOf<typeof verbs.exportLog>> {
    const control = await this.control.current();
    checkMayExport(control, asOfNow(control, caller));
    const { store } = this.journal;
    const lines: string[] = [];
    const cursor = input.cursor ? readCursor(input.cursor, store.identity) : await this.begin(input, lines);
    const { items, position } = await store.readAll(cursor.position, { limit: PAGE, content: true });
    const events = await this.write(items, cursor, lines);
    const index = cursor.index + items.length;
    const done = index >= cursor.size;
    if (done) lines.push(await this.closing(cursor));
    else if (position === cursor.position) throw this.tree.lost();
    return {
      lines: lines.map((line) => `${line}\n`).join(''),
      events,
      next: done ? undefined : writeCursor({ ...cursor, position, index }, store.identity),
    };
  }

  private async begin(
    { since, until, content, earlier }: Request['input'],
    lines: string[],
  ): Promise<Cursor> {
    const now = Date.now();
    const [from, to] = [since, until].map((text) => (text === undefined ? undefined : momentOf(text, now)));
    if ((from ?? -Infinity) >= (to ?? Infinity))
      throw new Problem('invalid', '`since` must be before `until`.');
    const { size } = await this.tree.head();
    const whole = { position: START, index: 0, size, content };
    if (from === undefined && to === undefined) return whole;
    const first = from === undefined ? 0 : await this.firstAt(from, 0, size);
    const end = to === undefined ? size : await this.firstAt(to, first, size);
    const [start, stop] = [from, to].map((at) => (at === undefined ? undefined : new Date(at).toISOString()));
    const period = signStatement(this.signer, { kind: 'period', since: start, until: stop, first, end });
    lines.push(markerLine({ period }));
    return { ...whole, period: { first, end }, earlier };
  }

  /** Times rise along the log, give or take the moment between a decision and its append. */
  private async firstAt(moment: number, low: number, high: number): Promise<number> {
    const view = this.tree.view();
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const { first, records } = await view.recordsNear(middle);
      if ((JSON.parse(records[middle - first]!.data) as Event).at < moment) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Gives the number of events written. It may move the cursor's end. */
  private async write(records: readonly StoredRecord[], cursor: Cursor, lines: string[]): Promise<number> {
    const { first = 0, end = Infinity } = cursor.period ?? {};
    const isNeeded = await this.neededOutside(records, cursor);
    const disclose = discloser(this.journal);
    let [index, events, erased] = [cursor.index, 0, false];
    const skipped: StoredRecord[] = [];
    const endRun = (): void => {
      const run = skipped.splice(0);
      lines.push(...skipping(run, index - run.length));
    };
    // A key may have been destroyed since the export began, and then the export must reach the record of that.
    const extend = async (): Promise<void> => {
      if (erased) cursor.size = (await this.tree.head()).size;
      erased = false;
    };
    for (const record of records) {
      if (index === cursor.size) await extend();
      if (index === cursor.size) break;
      const within = index >= first && index < end;
      const carried = within || isNeeded(record, index);
      if (carried || index === cursor.earlier) endRun();
      if (carried) {
        const disclosure = await disclose(record, index, within && cursor.content);
        lines.push(lineOf(disclosure));
        events++;
        erased ||= disclosure.content === 'erased';
      } else skipped.push(record);
      index++;
    }
    endRun();
    await extend();
    return events;
  }

  /** Besides its own events, a period needs what came before in their streams, all authority, and all erasures. */
  private async neededOutside(
    records: readonly StoredRecord[],
    { index: start, period }: Cursor,
  ): Promise<(record: StoredRecord, index: number) => boolean> {
    const { first = 0, end = 0 } = period ?? {};
    const streams = [...new Set(records.map(({ stream }) => stream))];
    if (start < first) await this.tree.sync();
    const active = start < first ? await this.tree.activeAmong(streams, first, end) : new Set();
    return ({ stream, type }, index) =>
      ERASING.includes(type) ||
      (index < first && (stream === CONTROL_STREAM || stream.startsWith('limits-') || active.has(stream)));
  }

  private async closing({ size, content }: Cursor): Promise<string> {
    await this.tree.sync();
    const root = await hashOfRange(this.tree.view().subtrees, [0, size]);
    return markerLine({
      checkpoint: await this.notary.sign({ size, root, withheld: !content || undefined }),
    });
  }
}
