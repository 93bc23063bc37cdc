import type { ActionDefinition } from '@charter/connectors';
import { integrationOf, verbs } from '@charter/contracts';
import { logger } from '@charter/telemetry';
import { Secrets } from '@charter/vault';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Dispatcher } from '../edge/dispatcher.ts';
import { Connections } from './connections.ts';

export interface Listed {
  /** `integration:action`. */
  action: string;
  definition: ActionDefinition;
}

/** Every action that a workspace has. */
@Injectable()
export class Catalogue implements OnModuleInit {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly connections: Connections,
    private readonly secrets: Secrets,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle(
      verbs.catalogue,
      async ({ caller, input: { action: wanted, integration, limit, cursor = '' } }) => {
        const listed = await this.list(
          caller.workspace,
          wanted === undefined ? integration : integrationOf(wanted),
        );
        const rest = listed.filter(({ action }) => action > cursor && action === (wanted ?? action));
        const items = rest
          .slice(0, limit)
          .map(({ action, definition: { type, description, permission, price, input } }) => {
            return { action, type, description, permission, price: price || undefined, input };
          });
        return {
          items: this.secrets.redactor.redact(items),
          next: rest.length > limit ? items.at(-1)?.action : undefined,
        };
      },
    );
  }

  /** In order of name. An integration that is down is left out, unless it is the one asked about. */
  async list(workspace: string, integration?: string): Promise<Listed[]> {
    const connections =
      integration === undefined
        ? this.connections.all(workspace)
        : [this.connections.get(workspace, integration)];
    const lists = connections.map(async (connection) => {
      try {
        return (await connection.actions()).map((definition) => ({
          action: `${connection.name}:${definition.name}`,
          definition,
        }));
      } catch (err) {
        if (integration !== undefined) throw err;
        logger.warn({ err, integration: connection.name }, 'An integration could not list its actions');
        return [];
      }
    });
    return (await Promise.all(lists)).flat().sort((one, other) => (one.action < other.action ? -1 : 1));
  }
}
