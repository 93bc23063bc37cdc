import { integrationIn } from '@charter/authority';
import { Bus } from '@charter/bus';
import { own } from '@charter/charter';
import {
  integrationOf,
  policy,
  Problem,
  verbs,
  type ActionView,
  type SessionCaller,
  type Verb,
} from '@charter/contracts';
import { span, withTraceparent } from '@charter/telemetry';
import { Secrets } from '@charter/vault';
import {
  ProtocolError,
  ProtocolErrorCode,
  type CallToolResult,
  type Tool,
} from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { Catalogue, type Listed } from '../../catalogue/catalogue.ts';
import { Charters } from '../../catalogue/charters.ts';
import { actionOf, toolNameOf } from '../../rules/tool-names.ts';
import { Dispatcher, type Visit } from '../dispatcher.ts';
import { actionResult, nativeResult, problemResult, verbResult } from './results.ts';
import { REVIEW_TOOLS, reviewTools, VERB_TOOLS, verbTools, WAIT_SECONDS } from './verb-tools.ts';

export const OFFERS = ['auto', 'all', 'verbs'] as const;
export type Offer = (typeof OFFERS)[number];

/** With the verbs, this stays under the 128 tools that some models take. */
const MOST_NATIVE_TOOLS = 80;

const ACT = verbs.act as unknown as Verb;

export interface ToolCall {
  name: string;
  arguments?: Record<string, unknown>;
  _meta?: Record<string, unknown>;
}

/** Any call may be answered with "pending", so no tool promises the shape of its output. */
function nativeTool({ action, definition }: Listed): Tool {
  const { description, input, effect, price, tool } = definition;
  const { title, annotations } = (tool ?? {}) as Partial<Tool>;
  return {
    name: toolNameOf(action),
    title,
    description: price > 0 ? `${description} Each call costs $${price}.` : description,
    inputSchema: { ...input, type: 'object' },
    annotations: annotations ?? { readOnlyHint: !effect },
  };
}

/** What a session is offered over MCP, and what calling each tool does. */
@Injectable()
export class Tools {
  constructor(
    private readonly bus: Bus,
    private readonly dispatcher: Dispatcher,
    private readonly catalogue: Catalogue,
    private readonly charters: Charters,
    private readonly secrets: Secrets,
  ) {}

  async list(caller: SessionCaller, offer: Offer): Promise<Tool[]> {
    const { session, workspace } = caller;
    const offered = this.reviews(caller) ? [...verbTools(), ...reviewTools()] : verbTools();
    if (offer === 'verbs') return offered;
    const all = await this.catalogue.list(workspace);
    const patterns = all.map(({ definition }) => definition.pattern);
    const possible = await this.bus.call(policy.reach, { session, patterns });
    const usable = all.filter((_, at) => possible[at]);
    if (offer === 'auto' && usable.length > MOST_NATIVE_TOOLS) return offered;
    return [...offered, ...this.secrets.redactor.redact(usable.map(nativeTool))];
  }

  /** Rejects only for a tool that does not exist, or a credential that no longer holds. */
  call(call: ToolCall, caller: SessionCaller, visit: Visit, traceparent?: string): Promise<CallToolResult> {
    const carried = call._meta?.traceparent;
    const name = this.secrets.redactor.redact(call.name).slice(0, 128);
    const attributes = {
      'mcp.method.name': 'tools/call',
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': name,
      'gen_ai.agent.id': caller.agent,
    };
    return withTraceparent(typeof carried === 'string' ? carried : traceparent, () =>
      span(`tools/call ${name}`, attributes, () => this.answer(call, caller, visit), { kind: 'server' }),
    );
  }

  private async answer(
    { name, arguments: args = {} }: ToolCall,
    caller: SessionCaller,
    visit: Visit,
  ): Promise<CallToolResult> {
    const { workspace } = caller;
    const verb =
      VERB_TOOLS.get(name) ??
      (REVIEW_TOOLS.has(name) && this.reviews(caller) ? REVIEW_TOOLS.get(name) : undefined);
    try {
      if (verb) return await this.callVerb(verb, args, workspace, visit);
      const action = actionOf(name) ?? (await this.lookUp(name, workspace));
      const view = (await this.dispatcher.invoke(ACT, { action, args }, visit)) as ActionView;
      return nativeResult(view, this.isTool(view, workspace));
    } catch (error) {
      const problem = this.dispatcher.explain(error);
      if (problem.code === 'unauthenticated' && !(verb && args.as)) throw problem;
      if (problem.code === 'not-found' && !verb)
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, problem.message);
      return problemResult(problem);
    }
  }

  private async callVerb(
    verb: Verb,
    { as, ...input }: Record<string, unknown>,
    workspace: string,
    visit: Visit,
  ): Promise<CallToolResult> {
    if (as !== undefined && typeof as !== 'string')
      throw new Problem('invalid', '`as` is the id of a session.');
    if (verb.name === verbs.wait.name) input.wait ??= WAIT_SECONDS;
    const output = await this.dispatcher.invoke(verb, input, { ...visit, as });
    if (verb.name !== verbs.act.name && verb.name !== verbs.wait.name) return verbResult(output);
    return actionResult(output as ActionView, this.isTool(output as ActionView, workspace));
  }

  private reviews({ workspace, agent }: SessionCaller): boolean {
    return (
      own(own(this.charters.current.charter.workspaces, workspace)?.agents ?? {}, agent)?.tier === 'manager'
    );
  }

  private async lookUp(name: string, workspace: string): Promise<string> {
    const found = (await this.catalogue.list(workspace)).find(({ action }) => toolNameOf(action) === name);
    if (!found) throw new Problem('not-found', `There is no tool named ${name.slice(0, 128)}.`);
    return found.action;
  }

  /** Only an MCP server's results are tool results, whatever another system's JSON looks like. */
  private isTool({ action }: ActionView, workspace: string): boolean {
    return (
      integrationIn(this.charters.current.charter, workspace, integrationOf(action))?.config.kind === 'mcp'
    );
  }
}
