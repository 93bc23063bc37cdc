import type { z } from 'zod';
import { nearest, suggest } from './fault.ts';
import type { Path, Source } from './source.ts';

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'a set of "key: value" entries',
  record: 'a set of "key: value" entries',
};

const KIND_ADVICE: Record<string, string> = {
  'must be text': 'Put quotes round it.',
  'must be a list': 'Write it in square brackets, such as [one, two].',
  'must be a number': 'Write digits alone, with no quotes, unit or thousands separator.',
};

/** A finished issue no longer knows its schema, so the keys that were allowed travel in its message. */
const wording: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'unrecognized_keys') return Object.keys((issue.inst as z.ZodObject).shape).join();
  if (issue.code === 'invalid_type') return `must be ${KINDS[issue.expected] ?? issue.expected}`;
  return undefined;
};

function label(path: Path): string {
  const last = path.at(-1);
  if (last === undefined) return 'The file';
  return typeof last === 'number' ? `Item ${last + 1} of ${label(path.slice(0, -1))}` : `"${String(last)}"`;
}

function valueAt(value: unknown, path: Path): unknown {
  return path.reduce((inner, step) => (inner as Record<PropertyKey, unknown> | undefined)?.[step], value);
}

function report(source: Source, issues: readonly Issue[], base: Path): void {
  /** Keys that are absent only because they were misspelt, which is one fault and not two. */
  const meant = new Set<string>();
  for (const issue of issues) {
    if (issue.code !== 'unrecognized_keys') continue;
    const path = [...base, ...issue.path];
    const known = issue.message.split(',');
    for (const key of issue.keys) {
      if (source.full) return;
      meant.add([...path, nearest(key, known)].join());
      source.fault([...path, key], `Unknown key "${key}".`, suggest(key, known));
    }
  }
  for (const issue of issues) {
    const path = [...base, ...issue.path];
    if (source.full) return;
    if (issue.code !== 'unrecognized_keys' && !meant.has(path.join())) explain(source, issue, path);
  }
}

function explain(source: Source, issue: Issue, path: Path): void {
  const value = valueAt(source.value, path);
  const choices = ('values' in issue ? issue.values : 'options' in issue ? issue.options : undefined)?.map(
    String,
  );
  if (issue.code === 'invalid_key') {
    source.fault(path, `The name ${label(path)} ${issue.issues[0]?.message}.`);
  } else if (issue.code === 'invalid_union' && issue.errors.length > 0) {
    // The form that the author meant is the one that fits at its top and has the fewest faults inside.
    const misfit = (issues: Issue[]): number =>
      issues.reduce(
        (sum, { path, code }) => sum + (path.length === 0 && code !== 'unrecognized_keys' ? 100 : 1),
        0,
      );
    report(source, issue.errors.toSorted((one, other) => misfit(one) - misfit(other))[0] ?? [], path);
  } else if (issue.code !== 'custom' && (value === undefined || value === null)) {
    const advice = path.length === 0 ? 'Run "charter init" for an example.' : choices && suggest('', choices);
    source.fault(path, `${label(path)} is ${value === null ? 'empty' : 'missing'}.`, advice);
  } else if (choices) {
    const typed = typeof value === 'object' ? 'a list or table' : JSON.stringify(value);
    source.fault(
      path,
      `${label(path)} cannot be ${typed}.`,
      suggest(typeof value === 'string' ? value : '', choices),
    );
  } else {
    const joint = /^(must|is|needs|has|cannot|may) /.test(issue.message) ? '' : ':';
    source.fault(
      path,
      `${label(path)}${joint} ${issue.message.replace(/\.$/, '')}.`,
      KIND_ADVICE[issue.message],
    );
  }
}

/** The source's value if it has the schema's shape. Otherwise each misfit is recorded as a fault. */
export function checkShape<Schema extends z.ZodType>(
  source: Source,
  schema: Schema,
): z.output<Schema> | undefined {
  if (source.faults.length > 0) return undefined;
  const result = schema.safeParse(source.value, { error: wording });
  if (!result.success) report(source, result.error.issues, []);
  return result.data;
}
