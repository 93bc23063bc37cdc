import { causeOf, discover, jwtIn, wishes, type Provider } from '@charter/oidc';
import { decodeJwt } from 'jose';
import * as openid from 'openid-client';
import { Failure } from '../exit.ts';
import { note, oneLine } from '../terminal/output.ts';
import type { Login, Renewal } from './saved.ts';

type Grant = Omit<Login, 'url'>;

function grantOf(provider: Provider, reply: openid.TokenEndpointResponse, earlier?: string): Grant {
  const token = jwtIn(reply, provider);
  const expiresAt = (decodeJwt(token).exp ?? 0) * 1000;
  return { token, renewal: { provider, expiresAt, refreshToken: reply.refresh_token ?? earlier } };
}

function failure(what: string, error: unknown): Failure {
  return new Failure(oneLine(`${what} (${causeOf(error)}). Run \`charter login\` to try again.`));
}

/** The device flow: the person signs in with a browser on any machine. */
export async function signInAt(provider: Provider): Promise<Grant> {
  try {
    const config = await discover(provider);
    const device = await openid.initiateDeviceAuthorization(
      config,
      wishes(provider, config, ['groups', 'offline_access']),
    );
    const page = device.verification_uri_complete ?? device.verification_uri;
    note(oneLine(`To sign in, open ${page} and give the code ${device.user_code}`));
    return grantOf(provider, await openid.pollDeviceAuthorizationGrant(config, device));
  } catch (error) {
    throw failure(`Signing in at ${provider.issuer} failed`, error);
  }
}

export async function refresh({ provider, refreshToken }: Renewal): Promise<Grant> {
  try {
    return grantOf(
      provider,
      await openid.refreshTokenGrant(await discover(provider), refreshToken!),
      refreshToken,
    );
  } catch (error) {
    throw failure(`Your login could not be renewed at ${provider.issuer}`, error);
  }
}
