import {
  metrics as api,
  type Attributes,
  type Counter,
  type Histogram,
  type Meter,
} from '@opentelemetry/api';
import { logger } from './logger.ts';

type Reading = number | undefined | readonly { value: number; attributes: Attributes }[];
/** Called at each export. `undefined` reports nothing. */
export type Read = () => Reading | Promise<Reading>;

const LATENCY_BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

let live: { meter: Meter; decisions: Counter; latency: Histogram; spend: Counter } | undefined;

export function recordMetrics(): void {
  const meter = api.getMeter('charter');
  live = {
    meter,
    decisions: meter.createCounter('charter.decisions', {
      description: 'Actions decided',
      unit: '{decision}',
    }),
    latency: meter.createHistogram('charter.action.duration', {
      description: 'Time from receiving an action to answering it',
      unit: 's',
      advice: { explicitBucketBoundaries: LATENCY_BUCKETS },
    }),
    spend: meter.createCounter('charter.spend', { description: 'Dollars charged to budgets', unit: '{USD}' }),
  };
}

function observe(name: string, description: string, unit: string, read: Read, labels?: Attributes): void {
  live?.meter.createObservableGauge(name, { description, unit }).addCallback(async (result) => {
    try {
      const reading = await read();
      if (typeof reading === 'number') result.observe(reading, labels);
      else for (const { value, attributes } of reading ?? []) result.observe(value, attributes);
    } catch (err) {
      logger.debug({ err, metric: name }, 'A gauge could not be read');
    }
  });
}

/** Labels must come from the charter or a fixed set, never from a request, so that their number is bounded. */
export const metrics = {
  decision(labels: { decision: string; workspace: string; agent?: string }): void {
    live?.decisions.add(1, labels);
  },
  actionLatency(seconds: number, labels: { state: string; workspace?: string; integration?: string }): void {
    live?.latency.record(seconds, labels);
  },
  spend(dollars: number, labels: { workspace: string; agent?: string }): void {
    live?.spend.add(dollars, labels);
  },
  /** `read` gives the age in seconds of the oldest open item, or 0. */
  queueAge(read: Read): void {
    observe('charter.queue.age', 'Age of the oldest open item in the Decision Queue', 's', read);
  },
  projectionLag(projection: string, read: Read): void {
    observe('charter.projection.lag', 'How far a projection is behind the log', 's', read, { projection });
  },
  gauge(name: string, description: string, read: Read): void {
    observe(name, description, '', read);
  },
};
