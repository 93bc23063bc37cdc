import { isDeepStrictEqual } from 'node:util';
import type { Call, Grant } from '@charter/contracts';
import { matches } from '@charter/permissions';

/** Clocks differ a little between machines. Policy, whose clock decides, has already checked the expiry. */
const CLOCK_SKEW = 30_000;

/** Whether a grant, whose signature is good, allows this call. `digest` is needed only for an approved call. */
export function covers(
  grant: Grant,
  workspace: string,
  call: Call,
  digest: string | undefined,
  now: number,
): boolean {
  if (grant.workspace !== workspace || grant.session !== call.session || now >= grant.expiresAt + CLOCK_SKEW)
    return false;
  const approved = grant.constraints.call;
  if (!approved) return matches(grant.scope, call.permission);
  return (
    grant.approval !== null &&
    grant.scope === call.permission &&
    approved.id === call.id &&
    approved.digest === digest &&
    approved.definition === call.definition &&
    isDeepStrictEqual(approved.observed ?? {}, call.observed ?? {})
  );
}
