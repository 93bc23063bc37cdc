import { Problem } from '@charter/contracts';
import type { Outcome } from '../connector.ts';
import { bindRequest } from '../http/action.ts';
import type { Peculiarities } from '../http/connector.ts';
import type { Service } from '../http/service.ts';
import { answerOf } from '../observation.ts';

const DIRECTORY_LIFETIME = 60_000;
/** Slack allows few listings a minute, so unknown names cannot be allowed to cause one each. */
const SHORTEST_RELISTING = 5_000;
const MOST_PAGES = 100;
/** Slack's documentation says that a call may have partly succeeded before these. */
const DOUBTFUL_ERRORS = new Set(['internal_error', 'fatal_error']);
const CHANNEL_ID = /^[A-Z][A-Z0-9]+$/;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

interface Answer {
  ok?: boolean;
  error?: string;
  /** The scopes that the token lacks. */
  needed?: string;
  withheld?: string;
}

interface Channel {
  id: string;
  name: string;
}

function asName(given: string): string {
  return given.toLowerCase().replace(/^#?/, '#');
}

export function escapeForSlack(text: string): string {
  return text.replace(/[&<>]/g, (sign) => ENTITIES[sign]!);
}

/** Slack reports most failures with status 200. */
export function checked(outcome: Outcome): Outcome {
  if (outcome.outcome !== 'done') return outcome;
  const { ok, error, needed, withheld } = Object(outcome.result) as Answer;
  if (ok === true) return outcome;
  const doubtful = ok !== false || DOUBTFUL_ERRORS.has(error ?? '');
  const reason =
    withheld ??
    `Slack answered ${error ?? 'with something unexpected'}.${needed ? ` Its app needs ${needed}.` : ''}`;
  return { outcome: doubtful ? 'unknown' : 'failed', reason, result: outcome.result };
}

async function listChannels(service: Service, deadline: number): Promise<Map<string, Channel>> {
  const directory = new Map<string, Channel>();
  const query = new URLSearchParams({
    types: 'public_channel,private_channel',
    exclude_archived: 'true',
    limit: '999',
  });
  for (let page = 0; page < MOST_PAGES; page++) {
    const outcome = await service.send(
      { method: 'GET', path: `/conversations.list?${query}` },
      false,
      deadline,
    );
    const { channels, response_metadata } = answerOf(checked(outcome), "Slack's list of channels") as {
      channels: Channel[];
      response_metadata?: { next_cursor?: string };
    };
    for (const { id, name } of channels) {
      const channel = { id, name: `#${name.toLowerCase()}` };
      directory.set(id, channel).set(channel.name, channel);
    }
    if (!response_metadata?.next_cursor) break;
    query.set('cursor', response_metadata.next_cursor);
  }
  return directory;
}

/** A channel is judged by its name and addressed by the id that was observed, whichever the caller gave. */
export function slack(): Peculiarities {
  let listing: { at: number; directory: Promise<Map<string, Channel>> } | undefined;

  async function lookUp(
    service: Service,
    given: string,
    maxAge: number,
    timeout: number,
  ): Promise<Channel | undefined> {
    if (!listing || Date.now() - listing.at > maxAge) {
      listing = { at: Date.now(), directory: listChannels(service, Date.now() + timeout) };
      listing.directory.catch(() => (listing = undefined));
    }
    const directory = await listing.directory;
    return directory.get(given) ?? directory.get(asName(given));
  }

  return {
    url: 'https://slack.com/api',
    bind(service, given, action) {
      const wanted = given.channel as string;
      const text = given.text === undefined ? undefined : escapeForSlack(given.text as string);
      const mayBeId = CHANNEL_ID.test(wanted);
      return {
        subject: { channel: asName(wanted) },
        provisional: mayBeId,
        async observe() {
          const channel =
            (await lookUp(service, wanted, DIRECTORY_LIFETIME, action.timeout)) ??
            (await lookUp(service, wanted, SHORTEST_RELISTING, action.timeout));
          if (!channel)
            throw new Problem(
              'invalid',
              `Slack shows no channel "${wanted}". If it is private, invite the app to it.`,
            );
          return { args: { ...given, channel: channel.name }, observed: { channel: channel.id } };
        },
        send: async (attempt) => {
          const request = bindRequest(
            service,
            { ...given, channel: attempt.observed?.channel, text },
            action,
          );
          return checked(await request.send(attempt));
        },
      };
    },
  };
}
