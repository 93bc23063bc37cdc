import { setTimeout as sleep } from 'node:timers/promises';
import { Bus } from '@charter/bus';
import { own } from '@charter/charter';
import { secretsOf } from '@charter/connectors/definitions';
import { policy, verbs, type OutputOf } from '@charter/contracts';
import { Secrets } from '@charter/vault';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Dispatcher } from '../edge/dispatcher.ts';
import type { Connection } from './connection.ts';
import { Connections } from './connections.ts';

type Described = OutputOf<typeof verbs.integrations>['items'][number];
type Health = Pick<Described, 'health' | 'detail' | 'actions'>;

const PATIENCE = 5_000;

function iso(at: number | undefined): string | undefined {
  return at === undefined ? undefined : new Date(at).toISOString();
}

/** Says how each integration stands. It asks an MCP server for its tools, and sends nothing to any other system. */
@Injectable()
export class Integrations implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly dispatcher: Dispatcher,
    private readonly connections: Connections,
    private readonly secrets: Secrets,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle(verbs.integrations, async ({ caller: { workspace } }) => {
      const connected = await this.bus.call(policy.connected, { workspace });
      const items = this.connections.all(workspace).map(async (connection): Promise<Described> => {
        const { name, integration } = connection;
        const names = secretsOf(integration.config);
        const values = await Promise.all(names.map((secret) => this.secrets.get(secret)));
        const missing = names.filter((_, at) => values[at] === undefined);
        const { first, changed } = own(connected, name) ?? {};
        return {
          name,
          kind: integration.config.kind,
          shared: integration.shared,
          ...(missing.length > 0
            ? { health: 'no-secret', detail: `Run \`charter secret set ${missing[0]}\`.` }
            : await Promise.race([
                this.healthOf(connection),
                sleep<Health>(
                  PATIENCE,
                  { health: 'down', detail: 'It did not answer in time.' },
                  { ref: false },
                ),
              ])),
          secrets: Object.fromEntries(names.map((one) => [one, missing.includes(one) ? 'missing' : 'set'])),
          connectedBy: first?.by,
          connectedAt: iso(first?.at),
          changedBy: changed?.by,
          changedAt: iso(changed?.at),
        };
      });
      return { items: (await Promise.all(items)).sort((one, other) => (one.name < other.name ? -1 : 1)) };
    });
  }

  private async healthOf(connection: Connection): Promise<Health> {
    try {
      const actions = (await connection.actions()).length;
      const unseen = (await connection.connector.actions()).length - actions;
      if (unseen > 0)
        return {
          health: 'unreviewed',
          actions,
          detail: `New or changed tools that nobody has approved: ${unseen}.`,
        };
      const { lastOutcome } = connection;
      if (lastOutcome && lastOutcome !== 'done')
        return { health: 'failing', actions, detail: `Its last call ended as ${lastOutcome}.` };
      const tried = lastOutcome || ['mcp', 'compute'].includes(connection.integration.config.kind);
      return { health: tried ? 'ok' : 'untried', actions };
    } catch (error) {
      return { health: 'down', detail: this.dispatcher.explain(error).message };
    }
  }
}
