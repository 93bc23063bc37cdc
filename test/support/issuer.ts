import { createHash, randomUUID } from 'node:crypto';
import { decodeJwt, exportJWK, generateKeyPair, SignJWT, type JWTPayload } from 'jose';
import { startUpstream } from './upstream.ts';

/**
 * A stand-in for an OpenID provider: discovery, keys, the device flow, the code flow with PKCE, and refresh tokens
 * that work once. It shows no page: whoever `person` describes signs in, and with none, sign-in is denied.
 */
export async function startIssuer(audience = 'charter') {
  const keys = [];
  const grants = new Map<string, { person?: JWTPayload; nonce?: string; challenge?: string }>();
  const grant = (details) => {
    const code = randomUUID();
    grants.set(code, details);
    return code;
  };

  async function exchange(form) {
    const code = form.device_code ?? form.code ?? form.refresh_token;
    const { person, nonce, challenge } = grants.get(code) ?? {};
    const proof = form.code_verifier && createHash('sha256').update(form.code_verifier).digest('base64url');
    if (!grants.delete(code) || proof !== challenge) return { status: 400, body: { error: 'invalid_grant' } };
    if (!person) return { status: 400, body: { error: 'access_denied' } };
    const id_token = await issuer.sign({ ...person, aud: form.client_id, nonce });
    const tokens = { id_token, access_token: await issuer.sign(person), refresh_token: grant({ person }) };
    return {
      body: {
        ...tokens,
        token_type: 'Bearer',
        expires_in: decodeJwt(id_token).exp! - decodeJwt(id_token).iat!,
      },
    };
  }

  const routes = {
    '/.well-known/openid-configuration': () => ({
      body: {
        issuer: url,
        jwks_uri: `${url}/keys`,
        authorization_endpoint: `${url}/authorize`,
        device_authorization_endpoint: `${url}/device`,
        token_endpoint: `${url}/token`,
        scopes_supported: ['openid', 'email', 'profile', 'groups', 'offline_access'],
        id_token_signing_alg_values_supported: ['ES256'],
        code_challenge_methods_supported: ['S256'],
      },
    }),
    '/keys': () => ({ body: { keys: keys.map(({ jwk }) => jwk) } }),
    '/device': () => {
      const device_code = grant({ person: issuer.person });
      const page = { user_code: 'WDJB-MJHT', verification_uri: `${url}/activate` };
      return { body: { device_code, ...page, expires_in: 60, interval: 0.05 } };
    },
    '/authorize': ({ redirect_uri, state, nonce, code_challenge: challenge }) => {
      const code = grant({ person: issuer.person, nonce, challenge });
      const query = new URLSearchParams({ code, ...(state && { state }) });
      return { status: 302, headers: { location: `${redirect_uri}?${query}` } };
    },
    '/token': exchange,
  };
  const server = await startUpstream((request) => {
    const { pathname, search } = new URL(request.url, url);
    return (
      routes[pathname]?.(Object.fromEntries(new URLSearchParams(request.body ?? search))) ?? { status: 404 }
    );
  });
  const { url } = server;

  const issuer = Object.assign(server, {
    /** The claims of whoever signs in next. */
    person: undefined as JWTPayload | undefined,
    /** Seconds that a token lasts. */
    lifetime: 600,
    /** A good token, but for what `claims` replaces. */
    sign(claims: JWTPayload): Promise<string> {
      const iat = Math.floor(Date.now() / 1000);
      const usual = {
        iss: url,
        aud: audience,
        sub: 'someone',
        iat,
        exp: iat + issuer.lifetime,
        email_verified: true,
      };
      const [{ jwk, privateKey }] = keys;
      return new SignJWT({ ...usual, ...claims })
        .setProtectedHeader({ alg: 'ES256', kid: jwk.kid })
        .sign(privateKey);
    },
    /** Signs with a new key from now on. */
    async rotate(): Promise<void> {
      const { publicKey, privateKey } = await generateKeyPair('ES256');
      keys.unshift({ privateKey, jwk: { ...(await exportJWK(publicKey)), kid: randomUUID() } });
    },
    forgetGrants: () => grants.clear(),
  });
  await issuer.rotate();
  return issuer;
}
