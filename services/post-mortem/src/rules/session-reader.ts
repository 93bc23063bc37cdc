import { kindOf, type Event } from '@charter/contracts';
import type { Entry } from '@charter/event-log';
import { DECIDING } from '@charter/replay';
import type { Deed } from './runs.ts';

type Deciding = (typeof DECIDING)[number];
type Place = (event: Event<Deciding>) => Pick<Deed, 'workspace' | 'agent' | 'domain' | 'at'>;

export interface Visitor<Subject> {
  deed(subject: Subject, deed: Deed): void;
  /** One of its actions has ended, with a fault or without. */
  ended?(subject: Subject, fault: string | undefined): void;
  erased(subject: Subject): void;
}

/** An action, or a session with its descendants. */
export interface Wanted<Subject> {
  id: string;
  /** Of an action's decision, if that is known. */
  revision?: number;
  subject: Subject;
}

const PAGE = 64;
const ENDING: readonly string[] = ['action.finished', 'action.lost'];
const READ = new Set<string>([
  ...DECIDING,
  'session.started',
  'action.voided',
  'approval.rejected',
  'approval.lapsed',
]);

/** Hands each action of one root session's stream to whatever it was part of. It holds only what is still open. */
export class SessionReader<Subject> {
  /** By the id of an action, or of a session. A child is added with its parent's subjects. */
  private readonly wanted = new Map<string, Subject[]>();
  private readonly waiting = new Map<string, [Subject[], Deed]>();
  private readonly running = new Map<string, Subject[]>();
  /** Actions that were handed over, then voided, and are about to be decided again. They count once. */
  private readonly voided = new Set<string>();
  /** The revisions still to read, last first. Left out unless all that is wanted has one. */
  private readonly stops: number[] | undefined;
  private readonly wantsSessions: boolean;
  private readonly visitor: Visitor<Subject>;
  private readonly place: Place;

  constructor(wanted: Wanted<Subject>[], visitor: Visitor<Subject>, place: Place) {
    for (const { id, subject } of wanted) this.wanted.set(id, [...this.of(id), subject]);
    this.wantsSessions = wanted.some(({ id }) => kindOf(id) !== 'act');
    const stops = wanted.flatMap(({ revision }) => revision ?? []);
    this.stops = stops.length === wanted.length ? stops.sort((one, other) => other - one) : undefined;
    this.visitor = visitor;
    this.place = place;
  }

  /** The rest of the stream holds nothing that is wanted. */
  get done(): boolean {
    return !this.wantsSessions && this.wanted.size + this.waiting.size + this.running.size === 0;
  }

  /** What to read, given that all before `next` is dealt with. An old session is not read from its start. */
  pageAfter(next: number): { from: number; limit: number } {
    const { stops = [] } = this;
    while (stops.at(-1)! < next) stops.pop();
    const from = stops.at(-1);
    if (from === undefined || this.waiting.size + this.running.size > 0) return { from: next, limit: PAGE };
    return { from, limit: stops.slice(-PAGE).find((stop) => stop < from + PAGE)! - from + 1 };
  }

  /** Other events need not be decoded or decrypted. */
  reads(type: string): boolean {
    return READ.has(type) || (!!this.visitor.ended && ENDING.includes(type));
  }

  read(entry: Entry): void {
    const { event } = entry;
    switch (event.type) {
      case 'session.started': {
        const { session, parent = '' } = event.facts;
        if (this.wanted.has(parent)) this.wanted.set(session, [...this.of(session), ...this.of(parent)]);
        return;
      }
      case 'action.voided':
        return void this.voided.add(event.facts.id);
      case 'action.authorised': {
        const again = this.voided.delete(event.facts.id);
        if (event.facts.approval !== undefined) return this.release(event.facts.id, false);
        return again && !this.wanted.has(event.facts.id) ? undefined : this.decided(entry as Entry<Deciding>);
      }
      case 'action.proposed':
      case 'action.denied':
      case 'action.shadowed':
        return this.decided(entry as Entry<Deciding>);
      case 'approval.rejected':
      case 'approval.lapsed':
        return this.release(event.facts.about, true);
      case 'action.finished':
      case 'action.lost': {
        const fault = (entry as Entry<'action.finished'>).content?.reason;
        for (const subject of this.running.get(event.facts.id) ?? []) this.visitor.ended?.(subject, fault);
        this.running.delete(event.facts.id);
      }
    }
  }

  end(): void {
    for (const id of this.waiting.keys()) this.release(id, true);
  }

  private follow(id: string, subjects: Subject[]): void {
    if (this.visitor.ended) this.running.set(id, subjects);
  }

  private of(id: string): Subject[] {
    return this.wanted.get(id) ?? [];
  }

  private decided({ event, content }: Entry<Deciding>): void {
    const { id, session, action, permission, effect, price, observed, rule } = event.facts;
    const subjects = [...this.of(id), ...this.of(session)];
    this.wanted.delete(id);
    this.running.delete(id);
    this.voided.delete(id);
    if (subjects.length === 0) return;
    if (!content) return subjects.forEach((subject) => this.visitor.erased(subject));
    const deed: Deed = {
      id,
      action,
      permission,
      effect,
      price,
      observed,
      rule,
      args: content.args,
      ...this.place(event),
    };
    if (event.type === 'action.proposed') return void this.waiting.set(id, [subjects, deed]);
    if (event.type === 'action.denied') deed.stopped = true;
    if (event.type === 'action.authorised' && !event.facts.runner) this.follow(id, subjects);
    for (const subject of subjects) this.visitor.deed(subject, deed);
  }

  private release(id: string, stopped: boolean): void {
    const [subjects = [], deed] = this.waiting.get(id) ?? [];
    if (!deed) return;
    this.waiting.delete(id);
    if (!stopped) this.follow(id, subjects);
    for (const subject of subjects) this.visitor.deed(subject, { ...deed, stopped, waited: true });
  }
}
