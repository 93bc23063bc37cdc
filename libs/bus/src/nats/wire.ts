import type { ProblemCode } from '@charter/contracts';

// infra/nats/nats.conf grants each service its part of these subjects.

/** The last token of a request that any replica may take. */
export const ANY = 'any';

/** A name may hold spaces or dots. A subject's token may not. */
export function tokenOf(name: string): string {
  return name.replace(/[^\w-]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
}

export const subjects = {
  request: (service: string, token: string, replica: string): string =>
    `charter.rpc.${service}.${token}.${replica}`,
  /** Only the caller may read it, and only the service may write to it. */
  replies: (caller: string, service: string): string => `charter.reply.${caller}.${service}`,
  presence: (service: string): string => `charter.presence.${service}`,
  inbox: (service: string): string => `charter.inbox.${service}`,
};

/** A request is a list of calls of one kind. */
export interface WireCall {
  trace?: string;
  request: unknown;
}

/** It is answered by frames, each a list of the answers that were ready. An empty frame means "still here". */
export type WireAnswer =
  { index: number; reply?: unknown } | { index: number; code: ProblemCode; detail: string };

export const HEARTBEAT_MS = 1_000;
/** Room for the packet around the calls or answers. */
export const ENVELOPE_BYTES = 1_024;
/** In UTF-16 units, so that a packet of several items stays within NATS's default limit of 1 MiB. */
const PACKET_LENGTH = 256 * 1024;

/** Cuts items into runs that each fit one packet. A large item travels alone. */
export function* packets<Item>(items: readonly Item[], lengthOf: (item: Item) => number): Generator<Item[]> {
  let packet: Item[] = [];
  let length = 0;
  for (const item of items) {
    if (packet.length > 0 && length + lengthOf(item) > PACKET_LENGTH) {
      yield packet;
      packet = [];
      length = 0;
    }
    packet.push(item);
    length += lengthOf(item);
  }
  if (packet.length > 0) yield packet;
}

/** Nest's packet, around items that are already JSON: each is encoded alone, so that a bad one fails alone. */
export const serializer = {
  serialize({ data, response, ...envelope }: { data?: string[]; response?: string[] }): { data: string } {
    const items = (data ?? response ?? []).join(',');
    return { data: `${JSON.stringify(envelope).slice(0, -1)},"${data ? 'data' : 'response'}":[${items}]}` };
  },
};
