import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { LIMITS } from '@charter/contracts';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import type { Outcome } from '../connector.ts';
import { TOO_LARGE } from '../http/exchange.ts';
import { outcomeOfError, outcomeOfResult } from './link.ts';

const NEWLINE = 10;
const ID_NEAR_AN_END = /"id"\s*:\s*"(call-\d+)"/;

interface Waiting {
  resolve(outcome: Outcome): void;
  timer: NodeJS.Timeout;
}

/**
 * The SDK's client runs the handshake, listings and notifications over this transport. Tool calls take a short
 * lane beside it, under ids of their own, because they are the hot path and their results must pass unaltered.
 */
export class StdioTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** The SDK knows a stdio transport by this and `pid`. The stream itself may hold secrets, so it is discarded. */
  readonly stderr = null;
  /** How the process ended, once it has. */
  ended?: string;

  readonly #command: string[];
  readonly #env: Record<string, string>;
  readonly #waiting = new Map<string, Waiting>();
  readonly #closed = Promise.withResolvers<void>();
  #child?: ChildProcessWithoutNullStreams;
  #calls = 0;
  #outgoing = '';
  #partial: Buffer[] = [];
  #partialSize = 0;

  constructor(command: string[], env: Record<string, string>) {
    this.#command = command;
    this.#env = env;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  async start(): Promise<void> {
    const child = spawn(this.#command[0]!, this.#command.slice(1), { env: this.#env, windowsHide: true });
    this.#child = child;
    child.on('error', (error: NodeJS.ErrnoException) =>
      this.#end(
        error.code === 'ENOENT'
          ? 'was not found; install it or give its full path'
          : `failed (${error.code})`,
      ),
    );
    child.on('exit', (code, signal) => {
      const end = (): void => this.#end(signal ? `was ended by ${signal}` : `exited with code ${code}`);
      // Replies may still be in the pipe, but a process that it left behind could hold the pipe open for ever.
      child.on('close', end);
      setTimeout(end, 250).unref();
    });
    child.stdin.on('error', () => child.kill());
    child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    child.stderr.resume();
    await once(child, 'spawn');
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#write(JSON.stringify(message));
  }

  call(params: Record<string, unknown>, timeout: number): Promise<Outcome> {
    if (this.ended) return Promise.resolve({ outcome: 'failed', reason: `The server ${this.ended}.` });
    return new Promise((resolve) => {
      const id = `call-${++this.#calls}`;
      this.#write(`{"jsonrpc":"2.0","id":"${id}","method":"tools/call","params":${JSON.stringify(params)}}`);
      this.#waiting.set(id, { resolve, timer: setTimeout(this.#giveUp, timeout, id) });
    });
  }

  async close(): Promise<void> {
    const child = this.#child;
    if (!child || this.ended) return;
    child.stdin.end();
    const timers = [setTimeout(() => child.kill(), 500), setTimeout(() => child.kill('SIGKILL'), 3_000)];
    await this.#closed.promise;
    timers.forEach(clearTimeout);
  }

  readonly #giveUp = (id: string): void => {
    this.#settle(id, { outcome: 'unknown', reason: 'The server gave no answer: it timed out.' });
    void this.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
  };

  /** Everything queued in one turn goes out in one write. */
  #write(line: string): void {
    if (this.#outgoing === '') process.nextTick(this.#flush);
    this.#outgoing += line + '\n';
  }

  readonly #flush = (): void => {
    if (this.#child?.stdin.writable) this.#child.stdin.write(this.#outgoing);
    this.#outgoing = '';
  };

  #receive(chunk: Buffer): void {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      if (this.#partialSize === 0) this.#dispatch(chunk.toString('utf8', start, end));
      else this.#finishLine(chunk.subarray(start, end));
    }
    if (start === chunk.length) return;
    this.#partialSize += chunk.length - start;
    // Of a line that is too long, only the two ends are kept.
    if (this.#partialSize > LIMITS.upstreamReplyBytes) this.#partial.splice(1, this.#partial.length - 2);
    this.#partial.push(chunk.subarray(start));
  }

  #finishLine(last: Buffer): void {
    const line = Buffer.concat([...this.#partial, last]).toString();
    const fits = this.#partialSize + last.length <= LIMITS.upstreamReplyBytes;
    this.#partial = [];
    this.#partialSize = 0;
    if (fits) return this.#dispatch(line);
    const id = ID_NEAR_AN_END.exec(line.slice(0, 64) + line.slice(-64))?.[1];
    if (id) this.#settle(id, { outcome: 'unknown', reason: `The server answered, but ${TOO_LARGE}.` });
  }

  #dispatch(line: string): void {
    let message;
    try {
      message = JSON.parse(line);
    } catch {
      return; // Servers print banners and log lines here too.
    }
    if (typeof message?.id === 'string' && message.method === undefined && message.id.startsWith('call-'))
      this.#settle(
        message.id,
        message.error ? outcomeOfError(message.error) : outcomeOfResult(message.result),
      );
    else if (message?.jsonrpc === '2.0') this.onmessage?.(message);
  }

  #settle(id: string, outcome: Outcome): void {
    const waiting = this.#waiting.get(id);
    if (!waiting) return;
    this.#waiting.delete(id);
    clearTimeout(waiting.timer);
    waiting.resolve(outcome);
  }

  #end(how: string): void {
    if (this.ended) return;
    this.ended = how;
    this.#child?.stdout.destroy();
    this.#child?.stderr.destroy();
    this.onclose?.();
    for (const id of this.#waiting.keys())
      this.#settle(id, { outcome: 'unknown', reason: `The server ${how} before it answered.` });
    this.#closed.resolve();
  }
}
