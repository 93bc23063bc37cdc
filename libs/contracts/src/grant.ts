/** What policy signs: one permission of one session, or one approval. */
export interface Grant {
  id: string;
  workspace: string;
  session: string;
  /** A pattern; for an approved action, its exact permission. */
  scope: string;
  constraints: {
    rule?: string;
    when?: string;
    /** It is stale while any of these assumptions is broken. */
    assumes?: string[];
    /** An approval covers this call and no other. */
    call?: { id: string; digest: string; definition: string; observed?: Record<string, string> };
  };
  expiresAt: number;
  charter: number;
  /** Whose approval it needed and got, or null where the rule needs none. */
  approval: { id: string; by: string } | null;
}

export interface SignedGrant {
  /** A `Grant` as JSON. The signature covers these bytes. */
  statement: string;
  /** The id of the signing key. */
  key: string;
  /** Ed25519, in base64url. */
  signature: string;
}

const DIGEST_LENGTH = 24;

/** A call's `definition`. Policy knows the integration's part of it; only the gateway knows the action's. */
export function definitionOf(integrationDigest: string, actionDigest: string): string {
  return `${integrationDigest.slice(-DIGEST_LENGTH)}.${actionDigest.slice(-DIGEST_LENGTH)}`;
}

export function isDefinedBy(definition: string, integrationDigest: string): boolean {
  return definition.startsWith(definitionOf(integrationDigest, ''));
}

export function integrationOf(action: string): string {
  return action.split(':', 1)[0] ?? '';
}
