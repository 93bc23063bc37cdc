import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

type Mode = 'open' | 'refusing' | 'silent';

export interface Relay {
  /** The server's URL, by way of the relay. */
  url: string;
  /** `refusing` breaks every connection; `silent` keeps them and passes nothing on. */
  set(mode: Mode): void;
  /** Lets the next request that contains this text through, then breaks the connection in place of its reply. */
  loseReplyTo(text: string): void;
  lostReplies(): number;
  stop(): Promise<void>;
}

/** Large enough not to be one of HTTP/2's acknowledgements. */
const REPLY_BYTES = 27;

/** A network between a store and its server that can fail. */
export async function startRelay(serverUrl: string): Promise<Relay> {
  const server = new URL(serverUrl);
  const sockets = new Set<Socket>();
  let mode: Mode = 'open';
  let marker: string | undefined;
  let lost = 0;

  const listener = createServer({ noDelay: true, allowHalfOpen: true }, (near) => {
    if (mode === 'refusing') return void near.destroy();
    const far = connect({ port: Number(server.port), host: server.hostname, noDelay: true });
    const cut = () => [near, far].forEach((socket) => (socket.destroy(), sockets.delete(socket)));
    for (const socket of [near, far]) sockets.add(socket.on('error', cut).on('close', cut));
    let losing = false;
    let dead = false;
    near.on('data', (bytes) => {
      if ((dead ||= mode === 'silent')) return;
      if (marker && bytes.includes(marker)) [losing, marker] = [true, undefined];
      far.write(bytes);
    });
    near.on('end', () => mode === 'silent' || far.end());
    far.on('data', (bytes) => {
      if ((dead ||= mode === 'silent')) return;
      if (!losing || bytes.length < REPLY_BYTES) return void near.write(bytes);
      lost += 1;
      cut();
    });
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');

  const set = (next: Mode) => {
    mode = next;
    if (mode === 'refusing') for (const socket of sockets) socket.destroy();
  };
  return {
    url: Object.assign(new URL(serverUrl), { host: `127.0.0.1:${(listener.address() as AddressInfo).port}` })
      .href,
    set,
    loseReplyTo: (text) => void (marker = text),
    lostReplies: () => lost,
    async stop() {
      set('refusing');
      await new Promise((resolve) => listener.close(resolve));
    },
  };
}
