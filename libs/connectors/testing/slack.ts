import { type Loopback, startLoopback } from './loopback.ts';

export interface Channel {
  id: string;
  name: string;
  messages: { ts: string; text: string; reactions: string[]; [field: string]: unknown }[];
}

export interface Slack extends Loopback {
  token: string;
  /** Messages that only one user saw. */
  whispers: Record<string, string>[];
  /** `name` has no `#`. */
  addChannel(name: string): Channel;
}

/** Small, so that every client has to follow cursors. */
const PAGE_SIZE = 2;

/** A stand-in for Slack's Web API. Like Slack, it reports failures as 200 with `ok: false`. */
export async function startSlack({ token = 'xoxb-stand-in-token' } = {}): Promise<Slack> {
  const channels: Channel[] = [];
  const whispers: Slack['whispers'] = [];

  function answer(method: string, args: Record<string, string>): object | string {
    if (method === 'conversations.list') {
      const start = Number(args.cursor ?? 0);
      const end = start + PAGE_SIZE;
      return {
        channels: channels.slice(start, end).map(({ id, name }) => ({ id, name })),
        response_metadata: { next_cursor: end < channels.length ? String(end) : '' },
      };
    }
    const byName = method === 'chat.postMessage' && args.channel?.replace('#', '');
    const channel = channels.find(({ id, name }) => id === args.channel || name === byName);
    if (!channel) return 'channel_not_found';
    if (method === 'conversations.history')
      return { messages: channel.messages.toReversed().slice(0, Number(args.limit ?? 100)) };
    if (method === 'chat.postMessage') {
      const ts = `1700000000.${String(channel.messages.length + 1).padStart(4, '0')}00`;
      channel.messages.push({ ...args, ts, text: args.text ?? '', reactions: [] });
      return { channel: channel.id, ts };
    }
    if (method === 'chat.postEphemeral') return { message_ts: String(whispers.push(args)) };
    if (method === 'chat.update') {
      const posted = channel.messages.find(({ ts }) => ts === args.ts);
      return posted ? Object.assign(posted, args) : 'message_not_found';
    }
    if (method !== 'reactions.add') return 'unknown_method';
    const message = channel.messages.find(({ ts }) => ts === args.timestamp);
    if (!message) return 'message_not_found';
    if (message.reactions.includes(args.name!)) return 'already_reacted';
    message.reactions.push(args.name!);
    return {};
  }

  const server = await startLoopback(({ path, query, body, headers }) => {
    const authorised = headers.authorization === `Bearer ${token}`;
    const result = authorised ? answer(path.split('/').at(-1)!, { ...query, ...body }) : 'invalid_auth';
    return { body: typeof result === 'string' ? { ok: false, error: result } : { ok: true, ...result } };
  });

  function addChannel(name: string): Channel {
    const channel = { id: `C${String(channels.length + 1).padStart(10, '0')}`, name, messages: [] };
    channels.push(channel);
    return channel;
  }
  return { ...server, token, whispers, addChannel };
}
