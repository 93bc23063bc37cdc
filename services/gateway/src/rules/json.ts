import { LIMITS } from '@charter/contracts';

/** Why a JSON value cannot be taken as it is, if it cannot. */
export function flawIn(value: unknown, levels: number = LIMITS.nesting): string | undefined {
  if (typeof value === 'number') {
    // Parsing has already rounded it, and a rounded id names something else.
    return Math.abs(value) > Number.MAX_SAFE_INTEGER
      ? 'It holds a number too large to keep exactly. Send that as text.'
      : undefined;
  }
  if (typeof value !== 'object' || value === null) return undefined;
  if (levels === 0) return `It is nested more than ${LIMITS.nesting} levels deep.`;
  for (const child of Object.values(value)) {
    const flaw = flawIn(child, levels - 1);
    if (flaw) return flaw;
  }
  return undefined;
}

export function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(child, levels - 1));
}
