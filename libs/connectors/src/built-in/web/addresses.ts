import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { Agent, buildConnector } from 'undici';

export interface Network {
  resolve(host: string): Promise<LookupAddress[]>;
  permits(address: string): boolean;
}

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');

export function isPublic(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed instanceof ipaddr.IPv4 || parsed.match(GLOBAL_IPV6));
}

export const INTERNET: Network = { resolve: (host) => lookup(host, { all: true }), permits: isPublic };

/** Checks the very addresses that each socket connects to, so neither a redirect nor a second DNS answer gets by. */
export function guardedAgent(network: Network): Agent {
  const refusal = (): Error => new Error('its address is private, loopback or link-local');
  const guardedLookup: LookupFunction = (host, _options, callback) => {
    network.resolve(host).then(
      (found) =>
        found.length > 0 && found.every(({ address }) => network.permits(address))
          ? callback(null, found)
          : callback(refusal(), []),
      (error: Error) => callback(error, []),
    );
  };
  const connect = buildConnector({ lookup: guardedLookup, autoSelectFamily: true });
  return new Agent({
    connect(options, callback) {
      const literal = options.hostname.replace(/^\[|\]$/g, '');
      if (isIP(literal) && !network.permits(literal)) queueMicrotask(() => callback(refusal(), null));
      else connect(options, callback);
    },
  });
}
