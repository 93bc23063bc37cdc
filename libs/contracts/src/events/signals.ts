/** One stream for each delivery, so a redelivery conflicts with the first. The gateway is its only writer. */
export interface SignalFacts {
  'signal.received': {
    id: string;
    source: string;
    /** The source's name, a dot, and what the source calls it. */
    type: string;
    /** The source's own id for it. */
    delivery: string;
    subject: string;
    /** When it happened, if the source said. */
    occurredAt?: number;
    /** The registered schema that it fits. */
    version?: number;
    charter: number;
    /** The control revision that applied that charter, whose triggers are the ones that see it. */
    applied: number;
    /** `self` if our own account caused it, or the action whose mark it carries. */
    echo?: string;
  };
}

export interface SignalContent {
  'signal.received': { data: unknown; attributes?: Record<string, unknown> };
}

export const SIGNAL_VERSIONS: Record<keyof SignalFacts, number> = { 'signal.received': 1 };
