import { Client, type Tool } from '@modelcontextprotocol/client';
import type { Args, Outcome } from '../connector.ts';

/** One connection to an MCP server. */
export interface Link {
  client: Client;
  /** Sends once, and never rejects. */
  call(tool: Tool, args: Args, timeout: number): Promise<Outcome>;
  /** False once a secret that it was opened with has changed. */
  current?(): Promise<boolean>;
}

export interface LinkEvents {
  toolsChanged(): void;
  /** It is of no use for further calls. */
  lost(): void;
}

export type Dial = (events: LinkEvents, timeout: number) => Promise<Link>;

export class UpstreamClient extends Client {
  constructor(mode: 'legacy' | 'auto', events: LinkEvents) {
    super(
      { name: 'charter', version: '1' },
      {
        versionNegotiation: { mode },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => events.toolsChanged() } },
        // Answering a request for input would send the call a second time.
        inputRequired: { autoFulfill: false },
        // The SDK's diagnostics can quote the server, and so a secret.
        logger: {},
      },
    );
  }

  /** What the negotiated protocol version wants in the `_meta` of every request. */
  get envelope(): Readonly<Record<string, unknown>> | undefined {
    return this._outboundMetaEnvelope();
  }
}

export function outcomeOfResult(answer: unknown): Outcome {
  if (typeof answer !== 'object' || answer === null)
    return { outcome: 'unknown', reason: 'The server answered with something that is not a tool result.' };
  let result = answer as Record<string, unknown>;
  if (result.resultType !== undefined) {
    const { resultType, ...rest } = result;
    if (resultType !== 'complete')
      return {
        outcome: 'unknown',
        reason: 'The tool stopped to ask for input, which Charter cannot give it.',
      };
    result = rest;
  }
  return result.isError
    ? { outcome: 'failed', reason: 'The tool reported an error.', result }
    : { outcome: 'done', result };
}

/** An internal error, or a proxy's lost connection or time-out, can come after the work was done. */
const DOUBTFUL_CODES = new Set([-32603, -32000, -32001]);

export function outcomeOfError({ code, message }: { code: number; message: string }): Outcome {
  const outcome = DOUBTFUL_CODES.has(code) ? 'unknown' : 'failed';
  return { outcome, reason: `The server answered with error ${code}.`, result: toolError(message) };
}

function toolError(message: string): unknown {
  return { content: [{ type: 'text', text: String(message) }], isError: true };
}
