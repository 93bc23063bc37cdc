import type { KeyObject } from 'node:crypto';
import { erasedBy, type Event } from '@charter/contracts';
import {
  checkSigned,
  Frontier,
  insist,
  isEventLine,
  isHash,
  leafHash,
  openCheckpoint,
  readLine,
  readMarker,
  readStatement,
  type Checkpoint,
  type Disclosure,
  type Hash,
  type Marker,
  type Period,
  type Signed,
} from '@charter/proofs';
import { checkDisclosed, faultOf, type Finding } from './evidence.ts';
import { Examiner, type Examined } from './examiner.ts';
import { Ledger } from './ledger.ts';

export interface Trust {
  /** Public keys that came from somewhere other than the evidence. */
  keys: readonly KeyObject[];
  /** A checkpoint that was kept elsewhere, which the log must extend. */
  earlier?: Signed;
}

export interface Verified extends Examined {
  /** In the file. For a period, `checkpoint.size` is larger. */
  events: number;
  /** Events whose content was not there to check. */
  erased: number;
  withheld: number;
  checkpoint: Pick<Checkpoint, 'size' | 'root' | 'at'> & { key: string };
  period?: Omit<Period, 'kind'>;
  /** The size of the earlier checkpoint. */
  extends?: number;
}

const RECORDED = 0;
const LONGEST_LINE = 2 ** 28;

/** Verifies an export in one pass. Feed it lines until it gives a fault, and then call `finish`. */
export class ExportCheck {
  private readonly trust: Trust;
  private readonly examiner = new Examiner();
  private readonly tree = new Frontier();
  private readonly heads = new Ledger<[revision: number, hash: Hash]>();
  /** For each destroyed key: the first line that lacks its content, until the erasure's record is met. */
  private readonly erasures = new Ledger<number>();
  private readonly counts = { events: 0, erased: 0, withheld: 0 };
  private line = 0;
  private event: Event | undefined;
  private firstWithheld: number | undefined;
  private period: { signed: Signed; terms: Period } | undefined;
  private closing: Signed | undefined;
  private readonly earlier: { size: number; root?: Hash } | undefined;

  constructor(trust: Trust) {
    this.trust = trust;
    this.earlier = trust.earlier && { size: readStatement<Checkpoint>(trust.earlier, 'checkpoint').size };
  }

  take(line: string): Finding<Verified> | undefined {
    this.line++;
    this.event = undefined;
    try {
      const text = line.trim();
      if (text === '') return undefined;
      insist(!this.closing, 'It comes after the checkpoint, so nothing has signed it: it was appended.');
      if (isEventLine(text)) this.takeEvent(readLine(text));
      else this.takeMarker(readMarker(text));
      if (this.tree.size === this.earlier?.size) this.earlier.root ??= this.tree.root();
      return undefined;
    } catch (error) {
      return faultOf(error, this.line, this.event);
    }
  }

  finish(): Finding<Verified> {
    try {
      return { ok: true, ...this.conclude() };
    } catch (error) {
      return faultOf(error, this.line || undefined);
    }
  }

  [Symbol.dispose](): void {
    for (const each of [this.examiner, this.heads, this.erasures]) each.close();
  }

  private takeEvent({ index, hash, data, content }: Disclosure): void {
    const event = (this.event = JSON.parse(data) as Event);
    this.checkPlace(index);
    checkDisclosed(event, content);
    const { first = 0, end = Infinity } = this.period?.terms ?? {};
    const within = index >= first && index < end;
    const erasing = erasedBy(event);
    // Outside a period, the record of an erasure comes without the rest of its stream.
    if (within || !erasing) this.checkLink(event);
    this.heads.set(event.stream, [event.revision, hash]);
    this.tree.push(leafHash(hash));

    this.counts.events++;
    if (erasing) this.erasures.set(erasing, RECORDED);
    if (content === 'erased') {
      this.counts.erased++;
      if (this.erasures.get(event.sealed!.key) === undefined) this.erasures.set(event.sealed!.key, this.line);
    } else if (content === 'withheld' && within) {
      this.counts.withheld++;
      this.firstWithheld ??= this.line;
    }
    this.examiner.take(event, content, within);
  }

  private checkPlace(index: number): void {
    if (index === this.tree.size) return;
    const cause =
      index > this.tree.size ? 'an event was removed or moved' : 'it was repeated, added or moved';
    insist(false, `It is number ${index} of the log, where number ${this.tree.size} should be: ${cause}.`);
  }

  private checkLink({ stream, revision, previous }: Event): void {
    const [last, hash] = this.heads.get(stream) ?? [-1, null];
    insist(
      revision === last + 1 && previous === hash,
      'It does not follow the event before it in its stream: one of them was edited, removed or moved.',
    );
  }

  private takeMarker(marker: Marker): void {
    if ('checkpoint' in marker) this.closing = marker.checkpoint;
    else if ('period' in marker) {
      insist(!this.period && this.tree.size === 0, 'A period may be stated only on the first line.');
      this.period = { signed: marker.period, terms: readStatement<Period>(marker.period, 'period') };
    } else {
      const { index, level, hash } = marker.skipped;
      this.checkPlace(index);
      insist(
        Number.isInteger(level) && level >= 0 && level < 48 && index % 2 ** level === 0 && isHash(hash),
        'It is not a subtree.',
      );
      const { first = 0, end = Infinity } = this.period?.terms ?? {};
      insist(
        Math.max(index, first) >= Math.min(index + 2 ** level, end),
        'It leaves out events that the export is for.',
      );
      this.tree.push(hash, level);
    }
  }

  private conclude(): Verified {
    const { closing, period, tree, examiner } = this;
    insist(closing, 'The export does not end with a checkpoint: its end was removed, or never written.');
    const { checkpoint, trusted } = openCheckpoint(closing, this.trust.keys);
    const { size, root, at } = checkpoint;
    insist(
      size === tree.size,
      `The checkpoint covers ${size} events, and the export has ${tree.size}: some were removed or added.`,
    );
    insist(
      root === tree.root(),
      'The events are not those that the checkpoint signed: one was rewritten or moved, and its hash with it.',
    );
    if (period) checkSigned(period.signed, trusted, 'The period');
    for (const [id, key] of examiner.keys) {
      insist(
        trusted.get(id)?.equals(key),
        `The log uses the key ${id}, which no succession joins to yours. If you trust it, add it to your key file.`,
      );
    }
    this.checkEarlier(trusted);
    this.checkAbsences(checkpoint);
    const { kind, ...terms } = period?.terms ?? {};
    return {
      ...this.counts,
      ...examiner.found,
      checkpoint: { size, root, at, key: closing.key },
      period: period && (terms as Omit<Period, 'kind'>),
      extends: this.earlier?.size,
    };
  }

  private checkEarlier(trusted: ReadonlyMap<string, KeyObject>): void {
    if (!this.trust.earlier) return;
    const { size, root, at } = openCheckpoint(
      this.trust.earlier,
      [...trusted.values()],
      'The earlier checkpoint',
    ).checkpoint;
    insist(
      size <= this.tree.size,
      `History was shortened, or this export is the older: the log had ${size} events at ${at}, and has ${this.tree.size} here.`,
    );
    insist(
      this.earlier?.root,
      'This period leaves out the place where the earlier checkpoint ends. Export it again with --checkpoint.',
    );
    insist(
      root === this.earlier.root,
      `History was rewritten: the first ${size} events are not those that were signed at ${at}.`,
    );
  }

  private checkAbsences({ withheld }: Checkpoint): void {
    this.line = this.firstWithheld ?? this.line;
    insist(withheld || !this.firstWithheld, 'Its content was removed after the export was signed.');
    let unexplained = Infinity;
    for (const line of this.erasures.values())
      if (line !== RECORDED) unexplained = Math.min(unexplained, line);
    this.line = unexplained;
    insist(unexplained === Infinity, 'Its content is marked as erased, and the log records no such erasure.');
  }
}

/** Takes the export's text in pieces of any size. */
export async function verifyExport(
  pieces: AsyncIterable<string> | Iterable<string>,
  trust: Trust,
): Promise<Finding<Verified>> {
  using check = new ExportCheck(trust);
  let rest = '';
  for await (const piece of pieces) {
    const lines = piece.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    for (const line of lines) {
      const fault = check.take(line);
      if (fault) return fault;
    }
    if (rest.length > LONGEST_LINE)
      return { ok: false, reason: 'A line is longer than any that Charter writes.' };
  }
  return (rest === '' ? undefined : check.take(rest)) ?? check.finish();
}
