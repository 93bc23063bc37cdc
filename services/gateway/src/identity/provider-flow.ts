import { Problem } from '@charter/contracts';
import { causeOf, discover, jwtIn, wishes, type Provider } from '@charter/oidc';
import * as openid from 'openid-client';

function failed(provider: Provider, error: unknown): never {
  throw new Problem('unauthenticated', `Signing in at ${provider.issuer} failed (${causeOf(error)}).`);
}

/** Begins the code flow with PKCE. The browser keeps `memo` until it comes back. */
export async function departFor(provider: Provider, back: URL): Promise<{ url: URL; memo: string }> {
  const config = await discover(provider).catch((error: unknown) => failed(provider, error));
  const [state, verifier] = [openid.randomState(), openid.randomPKCECodeVerifier()];
  const url = openid.buildAuthorizationUrl(config, {
    ...wishes(provider, config, ['groups']),
    redirect_uri: back.href,
    state,
    code_challenge: await openid.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  });
  return { url, memo: `${state}.${verifier}` };
}

/** Gives the person's JWT, which is then checked like any other. */
export async function arriveFrom(provider: Provider, url: URL, memo: string | undefined): Promise<string> {
  const [expectedState, pkceCodeVerifier] = memo?.split('.') ?? [];
  try {
    if (!expectedState || !pkceCodeVerifier)
      throw new Error('it did not begin in this browser, or took too long');
    const config = await discover(provider);
    return jwtIn(
      await openid.authorizationCodeGrant(config, url, { expectedState, pkceCodeVerifier }),
      provider,
    );
  } catch (error) {
    return failed(provider, error);
  }
}
