import { decodeJwt } from 'jose';
import * as openid from 'openid-client';
import { Failure } from '../exit.ts';
import { note, oneLine } from '../terminal/output.ts';
import type { Login, Provider, Renewal } from './saved.ts';

type Grant = Omit<Login, 'url'>;

/** Asked for only where the provider lists them, as some refuse a scope that they do not know. */
const OPTIONAL_SCOPES = ['groups', 'offline_access'];

function discover({ issuer, clientId }: Provider): Promise<openid.Configuration> {
  const url = new URL(issuer);
  const local = ['localhost', '127.0.0.1', '[::1]'].includes(url.hostname);
  const execute = local ? [openid.allowInsecureRequests] : [];
  return openid.discovery(url, clientId, undefined, openid.None(), { execute, timeout: 10 });
}

/** An ID token's audience is the client. Any other audience takes an access token. */
function grantOf(provider: Provider, reply: openid.TokenEndpointResponse, earlier?: string): Grant {
  const token = provider.audience === provider.clientId ? reply.id_token : reply.access_token;
  if (token?.split('.').length !== 3)
    throw new Error(`it gave no JWT for ${provider.audience}. Check audience and client_id in the charter`);
  const expiresAt = (decodeJwt(token).exp ?? 0) * 1000;
  return { token, renewal: { provider, expiresAt, refreshToken: reply.refresh_token ?? earlier } };
}

function failure(what: string, error: unknown): Failure {
  const cause = error instanceof openid.ResponseBodyError ? error.error : (error as Error).message;
  return new Failure(oneLine(`${what} (${cause}). Run \`charter login\` to try again.`));
}

/** The device flow: the person signs in with a browser on any machine. */
export async function signInAt(provider: Provider): Promise<Grant> {
  try {
    const config = await discover(provider);
    const offered = config.serverMetadata().scopes_supported ?? [];
    const scope = ['openid', 'email', 'profile', ...OPTIONAL_SCOPES.filter((one) => offered.includes(one))];
    const { audience, clientId } = provider;
    const device = await openid.initiateDeviceAuthorization(config, {
      scope: scope.join(' '),
      ...(audience !== clientId && { audience }),
    });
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
