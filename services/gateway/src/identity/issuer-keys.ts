import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { discover } from '@charter/oidc';
import { createRemoteJWKSet, customFetch, type FetchImplementation, type JWTVerifyGetKey } from 'jose';
import { Agent, request } from 'undici';

/** A key that the issuer has withdrawn works for at most `cacheMaxAge`, and a new one after `cooldownDuration`. */
const CACHING = { cacheMaxAge: 300_000, cooldownDuration: 2_000 };
const OWN_CLUSTER = /^https:\/\/kubernetes\.default\.svc(\.cluster\.local)?(\/|$)/;

/** The pod's own token goes to this one address of its own API server, whatever the charter says. */
function ownClusterKeys(env: NodeJS.ProcessEnv): JWTVerifyGetKey {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = env;
  if (!host) throw new Error('This gateway is not in a Kubernetes pod: KUBERNETES_SERVICE_HOST is not set');
  const dir = env.CHARTER_KUBERNETES_DIR || '/var/run/secrets/kubernetes.io/serviceaccount';
  const fetchAsPod: FetchImplementation = async (url, { signal }) => {
    // The kubelet replaces both files from time to time.
    const [ca, token] = await Promise.all([
      readFile(join(dir, 'ca.crt')),
      readFile(join(dir, 'token'), 'utf8'),
    ]);
    const dispatcher = new Agent({ connect: { ca } });
    try {
      const headers = { authorization: `Bearer ${token.trim()}` };
      const { statusCode, body } = await request(url, { dispatcher, headers, signal });
      return new Response(await body.text(), { status: statusCode });
    } finally {
      await dispatcher.destroy();
    }
  };
  const url = new URL(`https://${isIPv6(host) ? `[${host}]` : host}:${port}/openid/v1/jwks`);
  return createRemoteJWKSet(url, { ...CACHING, [customFetch]: fetchAsPod });
}

async function discoverKeys(issuer: string): Promise<string> {
  const { jwks_uri: url } = (await discover({ issuer, clientId: 'charter' })).serverMetadata();
  // The charter allows plain HTTP only for an issuer on this machine.
  if (url && (issuer.startsWith('http:') || url.startsWith('https://'))) return url;
  throw new Error('Its discovery document has no https jwks_uri');
}

export async function keysOf(issuer: string, jwksUrl: string | undefined): Promise<JWTVerifyGetKey> {
  if (OWN_CLUSTER.test(jwksUrl ?? issuer)) return ownClusterKeys(process.env);
  return createRemoteJWKSet(new URL(jwksUrl ?? (await discoverKeys(issuer))), CACHING);
}
