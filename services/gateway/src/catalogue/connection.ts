import { hash } from 'node:crypto';
import type { Bus } from '@charter/bus';
import { own, type Integration } from '@charter/charter';
import type { ActionDefinition, Connector, Outcome } from '@charter/connectors';
import { policy, type CallRequest } from '@charter/contracts';
import type { Redactor } from '@charter/vault';
import { stringify } from 'safe-stable-stringify';

function digestOf(value: unknown): string {
  return hash('sha256', stringify(value) ?? '', 'base64url');
}

/** One integration as this gateway is connected to it, and which of its MCP tools a person has seen. */
export class Connection {
  /** Pins outlive other changes to the integration, or editing a time-out would pass off a changed tool as new. */
  private readonly server: string;
  private readonly pinned = new WeakMap<ActionDefinition, CallRequest['tool']>();
  /** Of the last call that this gateway sent. */
  lastOutcome: Outcome['outcome'] | undefined;
  private reporting: Promise<void> | undefined;

  constructor(
    readonly name: string,
    /** `ORG` where workspaces share it. */
    readonly scope: string,
    readonly integration: Integration,
    readonly connector: Connector,
    private readonly bus: Bus,
    private readonly redactor: Redactor,
  ) {
    const { config } = integration;
    this.server = digestOf([scope, name, config.kind === 'mcp' ? [config.command, config.url] : null]);
  }

  /** What agents may be shown. A changed description is itself an attack on them, so it waits for a person too. */
  async actions(): Promise<ActionDefinition[]> {
    const all = await this.connector.actions();
    const isSeen = (action: ActionDefinition): boolean => !action.tool || this.pinned.has(action);
    if (!all.every(isSeen)) await this.report();
    return all.filter(isSeen);
  }

  /** How an MCP tool is defined now. Policy compares that with its pin. */
  toolOf(action: ActionDefinition): CallRequest['tool'] | Promise<CallRequest['tool']> {
    if (!action.tool) return undefined;
    return this.pinned.get(action) ?? this.report().then(() => this.describe(action));
  }

  private describe({ name, tool }: ActionDefinition): NonNullable<CallRequest['tool']> {
    return { server: this.server, name, digest: digestOf(tool) };
  }

  private report(): Promise<void> {
    return (this.reporting ??= this.compareWithPins().finally(() => (this.reporting = undefined)));
  }

  private async compareWithPins(): Promise<void> {
    const offered = (await this.connector.actions())
      .filter(({ tool }) => tool)
      .map((action) => ({ action, ...this.describe(action) }));
    const tools = Object.fromEntries(
      offered.map(({ name, digest, action }) => [
        name,
        { digest, definition: this.redactor.redact(action.tool) },
      ]),
    );
    const pins = await this.bus.call(policy.reportTools, {
      workspace: this.scope,
      integration: this.name,
      server: this.server,
      tools,
    });
    for (const { action, ...tool } of offered)
      if (own(pins, tool.name) === tool.digest) this.pinned.set(action, tool);
  }
}
