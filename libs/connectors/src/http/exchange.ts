import { LIMITS } from '@charter/contracts';
import type { Dispatcher } from 'undici';

export interface Request {
  origin: string;
  method: string;
  /** With its query. It is sent exactly as written. */
  path: string;
  headers: Record<string, string>;
  body?: string;
}

export interface Reply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  bytes: Buffer;
  /** Why the body is missing, if it broke off or was too large. */
  incomplete?: string;
}

export interface NoReply {
  /** Whether any of the request may have left. */
  sent: boolean;
  fault: string;
}

export const TOO_LARGE = `the reply is larger than ${LIMITS.upstreamReplyBytes / 2 ** 20} MiB`;

/** One request, never repeated or redirected, over by `deadline`. It never rejects. */
export function exchange(
  dispatcher: Dispatcher,
  request: Request,
  deadline: number,
): Promise<Reply | NoReply> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let started: Dispatcher.DispatchController | undefined;
    let head: Pick<Reply, 'status' | 'headers'> | undefined;
    let over = false;

    const finish = (result: Reply | NoReply): void => {
      over = true;
      clearTimeout(timer);
      resolve(result);
    };
    const fail = (fault: string): void =>
      finish(
        head ? { ...head, bytes: Buffer.alloc(0), incomplete: fault } : { sent: Boolean(started), fault },
      );
    const abandon = (fault: string): void => {
      fail(fault);
      started?.abort(new Error(fault));
    };
    const timer = setTimeout(abandon, Math.max(0, deadline - Date.now()), 'it timed out');

    dispatcher.dispatch(
      { ...request, idempotent: false, headersTimeout: 0, bodyTimeout: 0 },
      {
        // This runs once there is a connection and before the first byte is written.
        onRequestStart(controller) {
          if (over) controller.abort(new Error('Too late'));
          started = controller;
        },
        onResponseStart(_, status, headers) {
          if (status >= 200) head = { status, headers };
        },
        onResponseData(_, chunk) {
          size += chunk.length;
          if (size > LIMITS.upstreamReplyBytes) abandon(TOO_LARGE);
          else chunks.push(chunk);
        },
        onResponseEnd: () => finish({ ...head!, bytes: Buffer.concat(chunks) }),
        onResponseError: (_, error) => fail(error.message || String((error as NodeJS.ErrnoException).code)),
      },
    );
  });
}

export function headerOf(reply: Reply, name: string): string | undefined {
  return reply.headers[name]?.toString();
}
