import { Problem } from '@charter/contracts';
import type { Dispatcher } from 'undici';
import { type Action, fixedConnector } from '../../catalogue.ts';
import type { Attempt, Connector, Outcome } from '../../connector.ts';
import { specsOf } from '../../definitions/actions.ts';
import type { ConfigOf } from '../../definitions/schema.ts';
import { fillPermission } from '../../definitions/template.ts';
import { exchange, headerOf, type Reply } from '../../http/exchange.ts';
import { bodyOf, charsetOf } from '../../http/reply.ts';
import { guardedAgent, INTERNET, type Network } from './addresses.ts';
import { extract } from './extraction.ts';

const MOST_REDIRECTS = 5;
const HEADERS = { 'user-agent': 'charter', accept: 'text/html, application/pdf, */*;q=0.5' };

function urlFrom(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new Problem(
      'invalid',
      'The address must start with http:// or https:// and hold no user or password.',
    );
  url.hostname = url.hostname.replace(/\.+$/, '');
  url.hash = '';
  return url;
}

/** Host and decoded path. The port is left out, so that a rule about a host holds on all its ports. */
function addressOf({ hostname, pathname }: URL): string {
  try {
    return hostname + decodeURIComponent(pathname).replace(/\/+/g, '/').replace(/\/$/, '');
  } catch {
    throw new Problem('invalid', 'The address has a "%" that is not part of an encoded character.');
  }
}

const failure = (reason: string): Problem => new Problem('upstream', reason);

async function download(
  agent: Dispatcher,
  first: URL,
  mayVisit: (url: URL) => Promise<boolean>,
  deadline: number,
): Promise<{ url: URL; reply: Reply }> {
  for (let url = first, hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const request = { origin: url.origin, method: 'GET', path: url.pathname + url.search, headers: HEADERS };
    const reply = await exchange(agent, request, deadline);
    if ('fault' in reply) throw failure(`${url.host} was not read: ${reply.fault}.`);
    if (reply.incomplete) throw failure(`${url.host} was not read: ${reply.incomplete}.`);
    if (reply.status < 300) return { url, reply };
    const location = reply.status < 400 && headerOf(reply, 'location');
    if (!location) throw failure(`${url.host} answered ${reply.status}.`);
    url = urlFrom(location, url);
    if (!(await mayVisit(url)))
      throw failure(`It redirects to ${url.host}, which this session may not read.`);
  }
  throw failure(`It redirects more than ${MOST_REDIRECTS} times.`);
}

async function read(
  agent: Dispatcher,
  first: URL,
  { definition, timeout }: Action,
  attempt: Attempt,
): Promise<Outcome> {
  const deadline = Date.now() + timeout;
  const mayVisit = async (next: URL): Promise<boolean> =>
    (await attempt.forbidden([fillPermission(definition.permission, { address: addressOf(next) })]))[0] ===
    false;
  const { url, reply } = await download(agent, first, mayVisit, deadline);
  const done = (result: object): Outcome => ({ outcome: 'done', result: { url: url.href, ...result } });

  if (definition.name === 'pdf-extract') return done(await extract(['pdf', url.href], reply.bytes, deadline));
  const type = headerOf(reply, 'content-type') ?? 'text/html';
  if (/html/i.test(type)) {
    const charset = charsetOf(type) ?? charsetOf(reply.bytes.toString('latin1', 0, 1024)) ?? 'utf-8';
    return done(await extract(['html', url.href, charset], reply.bytes, deadline));
  }
  if (!/^text\/|json|xml/i.test(type))
    throw failure('That is not a web page. For a PDF file, use pdf-extract.');
  const body = bodyOf(reply);
  return done({ text: typeof body === 'string' ? body : reply.bytes.toString() });
}

export function webConnector(name: string, config: ConfigOf<'web'>, network: Network = INTERNET): Connector {
  const agent = guardedAgent(network);
  return fixedConnector(
    {
      integration: name,
      specs: specsOf(config, {}).actions,
      timeout: config.timeout,
      bind(args, action) {
        const url = urlFrom(args.url as string);
        return {
          args: { url: url.href },
          subject: { address: addressOf(url) },
          send: (attempt) => read(agent, url, action, attempt),
        };
      },
    },
    () => agent.close(),
  );
}
