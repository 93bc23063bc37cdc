import { afterEach } from '@jest/globals';
import { integrationSchema } from '../src/definitions.ts';
import { type Args, type Attempt, type Connector, createConnector, type Outcome } from '../src/index.ts';

const opened: { close(): Promise<unknown> }[] = [];

afterEach(async () => {
  for (const each of opened.splice(0).reverse()) await each.close();
});

export function closedAfterTest<T extends { close(): Promise<unknown> }>(thing: T): T {
  opened.push(thing);
  return thing;
}

export function attempt(more: Partial<Attempt> = {}): Attempt {
  return { id: 'act_1', forbidden: async (permissions) => permissions.map(() => false), ...more };
}

/** Takes a call through the steps that the gateway would. */
export async function run(
  connector: Connector,
  action: string,
  args: Args,
  more?: Partial<Attempt>,
): Promise<Outcome> {
  const prepared = await connector.prepare(action, args);
  const { call, observed } = (await prepared.observe?.()) ?? { call: prepared };
  return call.send(attempt({ observed, ...more }));
}

export function connect(
  name: string,
  config: unknown,
  secrets: Record<string, string> = {},
  files: Record<string, string> = {},
): Connector & { concealed: string[] } {
  const concealed: string[] = [];
  const connector = createConnector(name, integrationSchema.parse(config), {
    secret: async (key) => secrets[key] ?? Promise.reject(new Error(`No secret ${key}`)),
    conceal: (value) => void concealed.push(value),
    files,
  });
  return closedAfterTest(Object.assign(connector, { concealed }));
}
