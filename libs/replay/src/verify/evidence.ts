import type { KeyObject } from 'node:crypto';
import { EVENT_VERSIONS, type Event, type Grant } from '@charter/contracts';
import { checkSigned, commitmentTo, insist, Unsound, type Disclosure } from '@charter/proofs';

/** The first thing that does not hold. */
export interface Fault {
  reason: string;
  /** Of the file, from 1. */
  line?: number;
  event?: Pick<Event, 'id' | 'type' | 'stream' | 'revision'>;
  action?: string;
}

export type Finding<Summary> = ({ ok: true } & Summary) | ({ ok: false } & Fault);

/** Evidence can have any shape, so whatever reading it throws is a fault of the evidence. */
export function faultOf(error: unknown, line?: number, event?: Event): { ok: false } & Fault {
  // The machine's own trouble, such as a full disk, says nothing about the evidence.
  if (/^SQLITE_/.test((error as { code?: string }).code ?? '')) throw error;
  const { message } = error as Error;
  const reason = error instanceof Unsound ? message : `It cannot be read as Charter writes it: ${message}.`;
  if (!event) return { ok: false, reason, line };
  const { id, type, stream, revision, facts } = event;
  const action = String(type).startsWith('action.') ? (facts as { id?: string } | null)?.id : undefined;
  return { ok: false, reason, line, event: { id, type, stream, revision }, action };
}

export function checkDisclosed({ type, v, sealed }: Event, content: Disclosure['content']): void {
  insist(
    v !== undefined && EVENT_VERSIONS[type] === v,
    `This release of Charter does not know ${type} version ${v}. Verify with a later one.`,
  );
  insist(sealed || !content, 'It comes with content, though the event has none.');
  insist(content || !sealed, 'Its content is missing, and neither erased nor withheld.');
  insist(
    typeof content !== 'object' || commitmentTo(content) === sealed?.digest,
    'Its content does not match what the event committed to: the content was edited.',
  );
}

export type Granting = Event<'grant.issued' | 'approval.granted' | 'challenge.cleared'>;

export function isGranting(event: Event): event is Granting {
  return (
    event.type === 'grant.issued' || event.type === 'approval.granted' || event.type === 'challenge.cleared'
  );
}

/** Checks that the grant is signed, and that it says what its event says. */
export function openGrant(event: Granting, keys: ReadonlyMap<string, KeyObject>): Grant {
  const { facts, workspace } = event;
  checkSigned(facts.signed, keys, 'Its grant');
  const grant = JSON.parse(facts.signed.statement) as Grant;
  const agrees =
    event.type === 'grant.issued'
      ? grant.session === event.facts.session &&
        grant.constraints.rule === event.facts.rule &&
        !grant.approval
      : event.type === 'challenge.cleared'
        ? grant.approval?.id === event.facts.deliberation
        : grant.approval?.by === event.principal;
  insist(
    agrees && grant.id === facts.grant && grant.charter === facts.charter && grant.workspace === workspace,
    'Its signed grant is for something else.',
  );
  return grant;
}
