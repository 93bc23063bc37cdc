import { hash } from 'node:crypto';
import { Problem } from '@charter/contracts';
import type { Bind } from '../catalogue.ts';
import type { Args } from '../connector.ts';

/** Carries each addition's rounding error forward, so that ten times 0.1 is 1. */
function sumOf(numbers: Iterable<number>): number {
  let sum = 0;
  let error = 0;
  for (const number of numbers) {
    const next = sum + number;
    error += Math.abs(sum) >= Math.abs(number) ? sum - next + number : number - next + sum;
    sum = next;
  }
  return sum + error;
}

function statistics({ numbers }: Args): unknown {
  const sorted = Float64Array.from(numbers as number[]).sort();
  const count = sorted.length;
  const percentile = (share: number): number => {
    const at = share * (count - 1);
    const below = sorted[Math.floor(at)]!;
    return below + (sorted[Math.ceil(at)]! - below) * (at % 1);
  };
  const sum = sumOf(sorted);
  const mean = sum / count;
  const squares = sumOf(sorted.map((number) => (number - mean) ** 2));
  if (!Number.isFinite(squares)) throw new Problem('invalid', 'The numbers are too large to add up.');
  return {
    count,
    sum,
    mean,
    min: sorted[0],
    median: percentile(0.5),
    p90: percentile(0.9),
    p99: percentile(0.99),
    max: sorted[count - 1],
    sampleStandardDeviation: count > 1 ? Math.sqrt(squares / (count - 1)) : null,
  };
}

function countText(args: Args): unknown {
  const text = args.text as string;
  return {
    words: text.match(/\S+/g)?.length ?? 0,
    characters: [...text].length,
    lines: text.match(/[^\n]*\n|[^\n]+/g)?.length ?? 0,
    bytes: Buffer.byteLength(text),
  };
}

function convertTime({ time, zone }: Args): unknown {
  const parts = new Intl.DateTimeFormat('en-US', {
    timeZone: zone as string,
    timeZoneName: 'longOffset',
    hourCycle: 'h23',
    weekday: 'long',
    year: 'numeric',
    ...Object.fromEntries(['month', 'day', 'hour', 'minute', 'second'].map((field) => [field, '2-digit'])),
  }).formatToParts(new Date(time as string));
  const { year, month, day, hour, minute, second, timeZoneName, weekday } = Object.fromEntries(
    parts.map(({ type, value }) => [type, value]),
  );
  const offset = timeZoneName!.slice('GMT'.length) || '+00:00';
  return { time: `${year!.padStart(4, '0')}-${month}-${day}T${hour}:${minute}:${second}${offset}`, weekday };
}

const COMPUTATIONS: Record<string, (args: Args) => unknown> = {
  hash: ({ algorithm, text }) => ({ hex: hash(algorithm as string, text as string) }),
  statistics,
  'count-text': countText,
  'convert-time': convertTime,
};

export const bindComputation: Bind = (args, { definition }) => ({
  send: async () => ({ outcome: 'done', result: COMPUTATIONS[definition.name]!(args) }),
});
