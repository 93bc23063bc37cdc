import type { Args, PreparedCall } from '@charter/connectors';
import {
  definitionOf,
  integrationOf,
  Problem,
  toMicros,
  type Call,
  type CallRequest,
} from '@charter/contracts';
import type { Connection } from '../catalogue/connection.ts';
import type { Connections } from '../catalogue/connections.ts';

/** A call as policy judges it, beside the means to send exactly that. */
export interface DraftCall extends CallRequest {
  workspace: string;
  prepared: Pick<PreparedCall, 'within' | 'send' | 'observe' | 'settle'>;
  connection?: Connection;
}

export async function draftCall(
  connections: Connections,
  workspace: string,
  { id, session, action }: Pick<Call, 'id' | 'session' | 'action'>,
  args: Args,
): Promise<DraftCall> {
  const integration = integrationOf(action);
  if (integration === action) {
    throw new Problem(
      'invalid',
      `Name the action as integration:action, not ${action}. \`charter catalogue\` lists them.`,
    );
  }
  const connection = connections.get(workspace, integration);
  const prepared = await connection.connector.prepare(action.slice(integration.length + 1), args);
  const { effect, price, digest } = prepared.definition;
  const definition = definitionOf(connection.integration.digest, digest);
  return {
    workspace,
    prepared,
    connection,
    call: {
      id,
      session,
      action,
      permission: prepared.permission,
      effect,
      price: toMicros(price),
      definition,
    },
    args: prepared.args,
    timeout: prepared.timeout,
    tool: await connection.toolOf(prepared.definition),
  };
}

/** Reads the facts that the call depends on, and resolves any argument that was left to them. */
export async function observe(draft: DraftCall, redact: <Value>(value: Value) => Value): Promise<DraftCall> {
  if (!draft.prepared.observe) return draft;
  const { call: prepared, observed } = await draft.prepared.observe();
  const call = { ...draft.call, permission: prepared.permission, observed: redact(observed) };
  return { ...draft, prepared, call, args: prepared.args };
}

export function requestOf({ call, args, timeout, tool }: DraftCall): CallRequest {
  return { call, args, timeout, tool };
}
