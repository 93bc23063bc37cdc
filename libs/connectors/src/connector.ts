import type { z } from 'zod';

export type Args = Record<string, unknown>;

export interface ActionDefinition {
  /** Without the integration's name: `refund`. */
  name: string;
  type: 'integration' | 'compute' | 'paid';
  description: string;
  /** JSON Schema of the arguments. */
  input: Record<string, unknown>;
  /** The whole template: `crm:refund:orders/{order}`. */
  permission: string;
  /** A pattern that covers every permission the template can give: `crm:refund:orders/*`. */
  pattern: string;
  /** False only where it is known to change nothing. */
  effect: boolean;
  /** In dollars. */
  price: number;
  /** Changes whenever the action's meaning does, as when an MCP server redefines a tool. */
  digest: string;
  /** For an MCP upstream, the tool as the server lists it. Its results are then MCP tool results. */
  tool?: Record<string, unknown>;
}

/** `failed` means that it certainly did not happen, or that the other system answered with a refusal. */
export type Outcome =
  { outcome: 'done'; result: unknown } | { outcome: 'failed' | 'unknown'; reason: string; result?: unknown };

export interface Attempt {
  /** The action's id, which is also its idempotency key upstream. */
  id: string;
  /** Whose action it is. Left out for the read of a precondition. */
  session?: string;
  /** What was observed when the call was authorised. */
  observed?: Record<string, string>;
  /** Says for each permission whether a rule forbids it to this session, so a reply can withhold that part. */
  forbidden(permissions: string[]): Promise<boolean[]>;
}

/** A call that has been checked and not yet sent. */
export interface PreparedCall {
  definition: ActionDefinition;
  /** After defaults and coercion. Preparing these again gives the same call. */
  args: Args;
  /** Derived from those arguments, and normalised as the other system would. */
  permission: string;
  /** Where the permission is known only once the call is observed: a pattern that will cover it. */
  within?: string;
  /** Milliseconds within which `send` settles. */
  timeout: number;
  /**
   * Present where the call depends on the other system's state. Only reads. It gives the call with any omitted
   * argument resolved, and the facts that must still hold when it runs.
   */
  observe?(): Promise<{ call: PreparedCall; observed?: Record<string, string> }>;
  /** Sends at most once, and never rejects. */
  send(attempt: Attempt): Promise<Outcome>;
  /**
   * Present where an unknown outcome can be settled: by reading back, which can only prove it done, or by
   * resending under the other system's own idempotency key, which `readOnly` forbids.
   * Gives nothing if it is still unknown.
   */
  settle?(attempt: Attempt & { sentAt: number; readOnly?: boolean }): Promise<Outcome | undefined>;
}

export interface ModelJob {
  instructions: string;
  /** They reach the model only as marked data. */
  args: Args;
  form: z.ZodType;
}

/** The charter's models, as compute actions use them. */
export interface ModelAccess {
  has(role: 'compute' | 'image'): boolean;
  /** Charges the tokens to the attempt's session. */
  answer(job: ModelJob, attempt: Attempt, signal: AbortSignal): Promise<unknown>;
  draw(prompt: string, size: `${number}x${number}` | undefined, signal: AbortSignal): Promise<unknown>;
}

export interface ConnectorContext {
  models?: ModelAccess;
  /** The secret's current value. Rejects with a `Problem` that says how to set a missing one. */
  secret(name: string): Promise<string>;
  /** Reports a credential that was derived or fetched, such as an OAuth token, so that it is redacted too. */
  conceal(value: string): void;
  /** The charter folder's files, by relative path. */
  files: Readonly<Record<string, string>>;
}

/** One integration. It connects when first used. */
export interface Connector {
  actions(): Promise<readonly ActionDefinition[]>;
  /** Uses no credential on the caller's behalf. Rejects with a `Problem`: `not-found` for an unknown action, `invalid` for bad arguments, or `upstream`. */
  prepare(action: string, args: Args): Promise<PreparedCall>;
  /** Present where a connection keeps the secrets that it was opened with. */
  secretsChanged?(): void;
  /** Lets calls in flight finish first. */
  close(): Promise<void>;
}
