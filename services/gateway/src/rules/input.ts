import { Problem, type Verb } from '@charter/contracts';
import type { z } from 'zod';
import { flawIn } from './json.ts';

const IDENTITY_FIELDS = ['actor', 'principal', 'owner', 'session', 'workspace', 'caller'];

function describe(verb: Verb, issue: z.core.$ZodIssue): string {
  if (issue.code !== 'unrecognized_keys')
    return `${issue.path.join('.') || 'The request'}: ${issue.message}.`;
  const fields = Object.keys(verb.input.shape).join(', ') || 'none';
  const hint = issue.keys.some((key) => IDENTITY_FIELDS.includes(key))
    ? 'Identity comes from the token, never from the request.'
    : `The fields of \`${verb.name}\` are: ${fields}.`;
  return `Unknown field ${issue.keys.slice(0, 5).join(', ').slice(0, 200)}. ${hint}`;
}

export function parseInput(verb: Verb, raw: unknown): Record<string, unknown> {
  const flaw = flawIn(raw);
  if (flaw) throw new Problem('invalid', `The request was refused. ${flaw}`);
  const parsed = verb.input.safeParse(raw);
  if (parsed.success) return parsed.data;
  throw new Problem(
    'invalid',
    parsed.error.issues
      .slice(0, 5)
      .map((issue) => describe(verb, issue))
      .join(' '),
  );
}
