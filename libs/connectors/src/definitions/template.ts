import { LIMITS, Problem } from '@charter/contracts';

const PLACEHOLDER = /\{(\+?)([^{}]+)\}/g;
const ONLY_PLACEHOLDER = /^\{\+?([^{}]+)\}$/;
const UNSAFE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\\]/u;

/** The names that a template's `{x}` and `{+x}` refer to. */
export function templateNames(template: string): string[] {
  return Array.from(template.matchAll(PLACEHOLDER), (match) => match[2]!);
}

/** Follows a dotted path such as `head.sha` or `items.0.id`. A key that is spelt with the dots comes first. */
export function valueAt(values: unknown, path: string): unknown {
  const own = (from: unknown, key: string): unknown =>
    typeof from === 'object' && from !== null && Object.hasOwn(from, key)
      ? (from as Record<string, unknown>)[key]
      : undefined;
  return own(values, path) ?? path.split('.').reduce(own, values);
}

function textAt(values: unknown, name: string): string {
  const value = valueAt(values, name);
  if (value === undefined || value === null) throw new Problem('invalid', `"${name}" is required.`);
  if (typeof value === 'object') throw new Problem('invalid', `"${name}" must be text or a number.`);
  return String(value);
}

function faultOf(segment: string): string | undefined {
  if (segment === '') return 'is empty or has an empty segment (a leading, doubled or trailing "/")';
  // Some servers drop ";parameters" before they resolve dots.
  if (/^\.\.?(;|$)/.test(segment)) return 'has a "." or ".." segment; write the path out in full';
  if (UNSAFE.test(segment)) return 'contains a backslash or a control character';
  if (segment !== segment.trim()) return 'has a segment that starts or ends with a space';
  return undefined;
}

function segmentsOf(text: string, name: string, several: boolean): string[] {
  if (text.length > LIMITS.pathValueLength)
    throw new Problem('invalid', `"${name}" is longer than ${LIMITS.pathValueLength} characters.`);
  const segments = text.split('/');
  if (!several && segments.length > 1)
    throw new Problem('invalid', `"${name}" fills one path segment, so it cannot contain "/".`);
  for (const segment of segments) {
    const fault = faultOf(segment);
    if (fault) throw new Problem('invalid', `"${name}" ${fault}.`);
  }
  return segments;
}

/** Fills a URL path. Each segment is encoded, so `?`, `#` and `%` stay part of it. */
export function fillPath(template: string, values: unknown): string {
  return template.replace(PLACEHOLDER, (_, plus: string, name: string) =>
    segmentsOf(textAt(values, name), name, plus === '+')
      .map(encodeURIComponent)
      .join('/'),
  );
}

/**
 * Fills a permission, a pattern or a subject. No value can add a wildcard. A `{+x}` that starts the resource
 * may be an absolute path, and keeps its slash.
 */
export function fillPermission(template: string, values: unknown): string {
  if (!template.includes('{')) return template;
  return template.replace(PLACEHOLDER, (_, plus: string, name: string, at: number) => {
    const text = textAt(values, name);
    if (text.includes('*')) throw new Problem('invalid', `"${name}" cannot contain "*".`);
    const absolute = plus === '+' && template[at - 1] === ':' && text.startsWith('/');
    segmentsOf(absolute ? text.slice(1) : text, name, plus === '+');
    return text.normalize('NFC');
  });
}

/** Fills prose, such as a task. Any text may go in. */
export function fillText(template: string, values: unknown): string {
  return template.replace(PLACEHOLDER, (_, _plus: string, name: string) => textAt(values, name));
}

/** Fills every string in a JSON value. One that is only `{x}` takes that value whole, or is left out with it. */
export function fillJson(template: unknown, values: unknown): unknown {
  if (typeof template === 'string') {
    const name = ONLY_PLACEHOLDER.exec(template)?.[1];
    return name === undefined ? fillText(template, values) : valueAt(values, name);
  }
  if (Array.isArray(template)) return template.map((item) => fillJson(item, values));
  if (typeof template !== 'object' || template === null) return template;
  return Object.fromEntries(
    Object.entries(template)
      .map(([key, item]) => [key, fillJson(item, values)])
      .filter(([, item]) => item !== undefined),
  );
}

/** A pattern that covers every permission that an `integration:verb:resource` template can give. */
export function patternOf(template: string): string {
  const start = template.indexOf(':', template.indexOf(':') + 1) + 1;
  const segments = template.slice(start).split('/');
  const open = segments.findIndex((segment) => segment.includes('{+'));
  const kept = open < 0 ? segments : segments.slice(0, open + 1);
  return template.slice(0, start) + kept.map((segment) => (segment.includes('{') ? '*' : segment)).join('/');
}
