import { hash } from 'node:crypto';
import { Problem } from '@charter/contracts';
import { stringify } from 'safe-stable-stringify';
import type { Outcome } from './connector.ts';
import { valueAt } from './definitions/template.ts';

export function digestOf(value: unknown): string {
  return hash('sha256', stringify(value) ?? '');
}

/** Observed facts can never be erased, so anything that could be prose or personal data is kept as a digest. */
export function asFact(value: unknown): string {
  const plain = typeof value === 'object' ? '' : String(value);
  return /^[\w.:/-]{1,40}$/.test(plain) ? plain : `sha256:${digestOf(value).slice(0, 32)}`;
}

/** The answer of a read that something else depends on. */
export function answerOf(outcome: Outcome, reading: string): unknown {
  if (outcome.outcome === 'done') return outcome.result;
  throw new Problem('upstream', `Could not read ${reading}. ${outcome.reason}`);
}

function parsed(text: unknown): unknown {
  try {
    return JSON.parse(String(text));
  } catch {
    return undefined;
  }
}

/** Looks in a tool result's structured content, then in JSON that its text holds, then in the result itself. */
export function pickFromTool(result: unknown, path: string | undefined): unknown {
  const { content, structuredContent } = result as { content?: unknown; structuredContent?: unknown };
  if (path === undefined) return structuredContent ?? content;
  const texts = Array.isArray(content) ? content.map((block) => parsed(valueAt(block, 'text'))) : [];
  return [structuredContent, ...texts, result].map((at) => valueAt(at, path)).find((at) => at !== undefined);
}
