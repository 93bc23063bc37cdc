import { integrationIn } from '@charter/authority';
import { Bus } from '@charter/bus';
import { own, type Integration } from '@charter/charter';
import { createConnector } from '@charter/connectors';
import { ORG, Problem } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Models } from '@charter/models';
import { Reaction, ReadModels } from '@charter/read-models';
import { logger } from '@charter/telemetry';
import { Secrets } from '@charter/vault';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Charters } from './charters.ts';
import { Connection } from './connection.ts';
import { ModelDesk } from './model-desk.ts';

/** Calls that were authorised just before a change may still be about to send. */
const RETIREMENT = 15_000;

function keyOf(workspace: string, name: string, { shared, digest }: Integration): string {
  return `${shared ? ORG : workspace} ${name} ${digest}`;
}

/** The connectors of the current charter. Workspaces share the organisation's. */
@Injectable()
export class Connections implements OnApplicationBootstrap {
  private readonly open = new Map<string, Connection>();
  private readonly retiring = new Set<Connection>();
  private readonly reaction: Reaction;
  private stopped = false;

  constructor(
    private readonly bus: Bus,
    private readonly charters: Charters,
    private readonly secrets: Secrets,
    private readonly models: Models,
    journal: Journal,
    readModels: ReadModels,
    lifecycle: Lifecycle,
  ) {
    charters.onChange(() => this.reconcile());
    secrets.onChange(() => this.open.forEach(({ connector }) => connector.secretsChanged?.()));
    const react = async (): Promise<void> => void (await charters.refresh());
    this.reaction = new Reaction({ name: 'connect', types: ['charter.applied'], react }, journal, readModels);
    lifecycle.onStop(async () => {
      this.stopped = true;
      await this.reaction.stop();
      await Promise.all([...this.open.values(), ...this.retiring].map(({ connector }) => connector.close()));
    });
  }

  onApplicationBootstrap(): void {
    this.reaction.start();
  }

  all(workspace: string): Connection[] {
    const integrations = own(this.charters.current.charter.workspaces, workspace)?.integrations ?? {};
    return Object.keys(integrations).map((name) => this.get(workspace, name));
  }

  get(workspace: string, name: string): Connection {
    const integration = integrationIn(this.charters.current.charter, workspace, name);
    if (!integration) {
      const names = this.all(workspace).map((connection) => connection.name);
      throw new Problem(
        'not-found',
        `The workspace ${workspace} has no integration named ${name}. It has: ${names.join(', ')}.`,
      );
    }
    const key = keyOf(workspace, name, integration);
    return this.open.get(key) ?? this.connect(key, workspace, name, integration);
  }

  private connect(key: string, workspace: string, name: string, integration: Integration): Connection {
    if (this.stopped) throw new Problem('unavailable', 'The gateway is shutting down.');
    const { redactor } = this.secrets;
    const connector = createConnector(name, integration.config, {
      models: new ModelDesk(this.bus, this.charters, this.models),
      files: this.charters.current.files,
      conceal: (value) => redactor.conceal(value),
      secret: (secret) => this.secrets.require(secret),
    });
    const connection = new Connection(
      name,
      integration.shared ? ORG : workspace,
      integration,
      connector,
      this.bus,
      redactor,
    );
    this.open.set(key, connection);
    return connection;
  }

  /** Connects to MCP servers at once, so that their tools are pinned as the executive who added them saw them. */
  private reconcile(): void {
    if (this.stopped) return;
    const wanted = new Set(
      Object.keys(this.charters.current.charter.workspaces).flatMap((workspace) => this.all(workspace)),
    );
    for (const [key, connection] of this.open) {
      if (!wanted.has(connection)) this.retire(key, connection);
      else if (connection.integration.config.kind === 'mcp') {
        connection
          .actions()
          .catch((err: unknown) =>
            logger.warn({ err, integration: connection.name }, 'An MCP server did not answer'),
          );
      }
    }
  }

  private retire(key: string, connection: Connection): void {
    this.open.delete(key);
    this.retiring.add(connection);
    setTimeout(
      () => void connection.connector.close().finally(() => this.retiring.delete(connection)),
      RETIREMENT,
    ).unref();
  }
}
