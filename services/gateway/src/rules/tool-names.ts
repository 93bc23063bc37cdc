import { hash } from 'node:crypto';

/** Model providers take at most this, which is stricter than MCP itself. */
const VALID = /^[\w-]{1,64}$/;
const JOINT = '__';

/** The action that a name spells out, if it does. */
export function actionOf(tool: string): string | undefined {
  const at = tool.indexOf(JOINT);
  return at < 1 ? undefined : `${tool.slice(0, at)}:${tool.slice(at + JOINT.length)}`;
}

/**
 * `crm:refund` is `crm__refund`. An action that cannot be spelt so gets a shortened name and a digest, with no
 * `__` in it. A name depends on its action alone, so it never changes when others come and go.
 */
export function toolNameOf(action: string): string {
  const plain = action.replace(':', JOINT);
  if (VALID.test(plain) && actionOf(plain) === action) return plain;
  const readable = action.replace(/[^A-Za-z0-9-]+/g, '_').slice(0, 51);
  return `${readable}-${hash('sha256', action).slice(0, 12)}`;
}
