import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '@charter/contracts';
import { logger } from '@charter/telemetry';
import type { Tool } from '@modelcontextprotocol/client';
import { type Action, type Binding, Catalogue, toMilliseconds } from '../catalogue.ts';
import type {
  ActionDefinition,
  Args,
  Connector,
  ConnectorContext,
  Outcome,
  PreparedCall,
} from '../connector.ts';
import { before } from '../deadline.ts';
import { specsOf } from '../definitions/actions.ts';
import type { ActionSpec, ActionSpecs, ConfigOf } from '../definitions/schema.ts';
import { digestOf } from '../observation.ts';
import { dialHttp } from './http.ts';
import type { Dial } from './link.ts';
import { fileArgumentOf, rootOf, withPlainPath } from './paths.ts';
import { Session } from './session.ts';
import { dialStdio } from './stdio.ts';

/** Not every server announces a change, so its tools are listed again after this long. */
const LISTING_LIFETIME = 60_000;
const SHORTEST_START_TIMEOUT = 30_000;
/** A server that lasted this long was not crashing in a loop. */
const STEADY_AFTER = 10_000;
const LONGEST_BACK_OFF = 30_000;
const LONGEST_WAIT_FOR_RESTART = 2_000;
/** A name with anything else in it could pose as another tool's permission. */
const TOOL_NAME = /^[A-Za-z0-9_][\w.-]{0,127}$/;

interface Ready {
  session: Session;
  catalogue: Catalogue;
}

export class McpConnector implements Connector {
  readonly #name: string;
  readonly #config: ConfigOf<'mcp'>;
  readonly #mapped: ActionSpecs;
  readonly #root: string | undefined;
  readonly #dial: Dial;
  readonly #retiring = new Set<Promise<void>>();
  #session?: Session;
  /** Set only while the session is alive and its listing is known to be current. */
  #ready?: Ready;
  #preparing?: Promise<Ready>;
  #listing?: { digest: string; catalogue: Catalogue };
  #changes = 0;
  #expiry?: NodeJS.Timeout;
  #failures = 0;
  #notBefore = 0;
  #lastFault = '';
  #closed = false;

  constructor(name: string, config: ConfigOf<'mcp'>, context: ConnectorContext) {
    this.#name = name;
    this.#config = config;
    this.#mapped = specsOf(config, context.files).actions;
    this.#root = rootOf(config);
    this.#dial = (config.command ? dialStdio : dialHttp)(config, context);
  }

  async actions(): Promise<readonly ActionDefinition[]> {
    return (this.#ready ?? (await this.#getReady())).catalogue.definitions;
  }

  prepare(action: string, args: Args): Promise<PreparedCall> {
    if (this.#ready) return this.#ready.catalogue.prepare(action, args);
    return this.#getReady().then(({ catalogue }) => catalogue.prepare(action, args));
  }

  /** The next call first checks that the server was started with the current ones. */
  secretsChanged(): void {
    this.#notBefore = 0;
    this.#invalidate();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#preparing?.catch(() => {});
    clearTimeout(this.#expiry);
    this.#retire();
    await Promise.all(this.#retiring);
  }

  readonly #bind = (given: Args, action: Action): Binding => {
    const file = fileArgumentOf(action.spec.permission);
    const args = file ? withPlainPath(given, file, this.#root) : given;
    return {
      args,
      send: () =>
        this.#ready ? this.#send(this.#ready, action, args, action.timeout) : this.#sendLater(action, args),
    };
  };

  #send(
    { session, catalogue }: Ready,
    { definition }: Action,
    args: Args,
    timeout: number,
  ): Promise<Outcome> {
    if (catalogue.digestOf(definition.name) === definition.digest)
      return session.call(definition.tool as Tool, args, timeout);
    const reason = `The server changed "${definition.name}" after this call was checked, so nothing was sent.`;
    return Promise.resolve({ outcome: 'failed', reason });
  }

  async #sendLater(action: Action, args: Args): Promise<Outcome> {
    const deadline = Date.now() + action.timeout;
    const ready = await before(deadline, this.#getReady(), `${this.#name} to start`);
    return this.#send(ready, action, args, Math.max(1, deadline - Date.now()));
  }

  #getReady(): Promise<Ready> {
    return (this.#preparing ??= this.#connectAndList().finally(() => (this.#preparing = undefined)));
  }

  async #connectAndList(): Promise<Ready> {
    if (this.#closed) throw new Problem('upstream', `${this.#name} has been closed. Try again.`);
    const wait = this.#notBefore - Date.now();
    if (wait > LONGEST_WAIT_FOR_RESTART)
      throw this.#unavailable(`${this.#lastFault} The next try is in ${Math.ceil(wait / 1000)} seconds.`);
    if (wait > 0) await sleep(wait);

    const timeout = Math.max(SHORTEST_START_TIMEOUT, toMilliseconds(this.#config.timeout));
    for (let round = 1; ; round++) {
      const reused = this.#session;
      try {
        if ((await reused?.link.current?.()) === false) this.#retire();
        const session = this.#session ?? (await this.#connect(timeout));
        const changes = this.#changes;
        const ready = { session, catalogue: this.#catalogueOf(await session.tools(timeout)) };
        if (changes === this.#changes) {
          this.#ready = ready;
          clearTimeout(this.#expiry);
          this.#expiry = setTimeout(this.#invalidate, LISTING_LIFETIME).unref();
        } else if (round < 3) continue;
        return ready;
      } catch (error) {
        this.#retire();
        // A missing secret is not the server's fault, and should work as soon as it is set.
        if (error instanceof Problem && error.code !== 'upstream') throw error;
        if (reused && round === 1) continue;
        this.#backOff((error as Error).message);
        throw this.#unavailable(this.#lastFault);
      }
    }
  }

  async #connect(timeout: number): Promise<Session> {
    const lost = (): void => {
      if (this.#session !== session) return;
      if (Date.now() - session.openedAt > STEADY_AFTER) this.#failures = 0;
      this.#retire();
      this.#backOff('it keeps stopping.');
    };
    const session: Session = new Session(await this.#dial({ toolsChanged: this.#invalidate, lost }, timeout));
    return (this.#session = session);
  }

  #catalogueOf(listed: Tool[]): Catalogue {
    const digest = digestOf(listed);
    if (this.#listing?.digest === digest) return this.#listing.catalogue;
    const tools = new Map(
      listed.filter((tool) => TOOL_NAME.test(tool.name)).map((tool) => [tool.name, tool]),
    );
    const absent = Object.keys(this.#mapped).filter((name) => !tools.has(name));
    if (absent.length > 0)
      logger.warn(
        { integration: this.#name, tools: absent },
        'The charter maps tools that the server does not list',
      );
    const specOf = ({ name, description, title, inputSchema }: Tool): ActionSpec => ({
      description: description ?? title,
      input: inputSchema,
      ...(Object.hasOwn(this.#mapped, name) && this.#mapped[name]),
    });
    const specs = Object.fromEntries(Array.from(tools, ([name, tool]) => [name, specOf(tool)]));
    const { timeout } = this.#config;
    const catalogue = new Catalogue({ integration: this.#name, specs, tools, timeout, bind: this.#bind });
    this.#listing = { digest, catalogue };
    return catalogue;
  }

  readonly #invalidate = (): void => {
    this.#changes++;
    this.#ready = undefined;
  };

  #retire(): void {
    const closing = this.#session?.close().finally(() => this.#retiring.delete(closing!));
    if (closing) this.#retiring.add(closing);
    this.#session = undefined;
    this.#invalidate();
  }

  /** The first restart is immediate. */
  #backOff(fault: string): void {
    const delay = this.#failures === 0 ? 0 : Math.min(LONGEST_BACK_OFF, 125 * 2 ** this.#failures);
    this.#failures++;
    this.#notBefore = Date.now() + delay;
    this.#lastFault = fault;
  }

  #unavailable(why: string): Problem {
    return new Problem('upstream', `The MCP server ${this.#name} is not available: ${why}`);
  }
}
