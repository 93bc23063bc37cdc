import { Problem } from '@charter/contracts';

export interface EsdbTarget {
  /** For the client. It has no credentials, since the client prints it when it dislikes an option. */
  connectionString: string;
  credentials: { username: string; password: string } | undefined;
  /** The `log` option, which lets several logs share a server. */
  name: string;
}

export function invalidUrl(reason: string): Problem {
  return new Problem(
    'invalid',
    `The event log's URL is not of the form esdb://USER:PASSWORD@HOST:PORT?OPTION=VALUE. ${reason}`,
  );
}

/** `URL` cannot read it whole, because it may list several hosts. */
export function parseEsdbUrl(url: string): EsdbTarget {
  const [, scheme, user, hosts, query = ''] =
    /^([^:]+):\/\/(?:(.*)@)?([^?@]+)(?:\?([^@]*))?$/.exec(url) ?? [];
  if (!hosts) throw invalidUrl('It names no host.');
  const options = query.split('&').filter(Boolean);
  const name = options.find((option) => option.startsWith('log='))?.slice('log='.length) ?? 'main';
  if (!/^\w{1,64}$/.test(name))
    throw invalidUrl('The `log` option takes up to 64 letters, digits and underscores.');
  const others = options.filter((option) => !option.startsWith('log=')).join('&');
  return {
    connectionString: `${scheme}://${hosts.replace(/\/$/, '')}${others && `?${others}`}`,
    credentials: user ? parseCredentials(user) : undefined,
    name,
  };
}

function parseCredentials(user: string): EsdbTarget['credentials'] {
  const [username = '', ...password] = user.split(':');
  try {
    return { username: decodeURIComponent(username), password: decodeURIComponent(password.join(':')) };
  } catch {
    throw invalidUrl('Percent-encode any special characters in the password.');
  }
}
