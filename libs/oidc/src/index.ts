import * as openid from 'openid-client';

/** Where people sign in, as the charter's `identity.oidc` gives it. */
export interface Provider {
  issuer: string;
  audience: string;
  clientId: string;
}

/** Asked for only where the provider lists them, as some refuse a scope that they do not know. */
type OptionalScope = 'groups' | 'offline_access';

export function discover({ issuer, clientId }: Omit<Provider, 'audience'>): Promise<openid.Configuration> {
  const url = new URL(issuer);
  const local = ['localhost', '127.0.0.1', '[::1]'].includes(url.hostname);
  const execute = local ? [openid.allowInsecureRequests] : [];
  return openid.discovery(url, clientId, undefined, openid.None(), { execute, timeout: 5 });
}

/** What to ask the provider for, in any flow. */
export function wishes(
  { audience, clientId }: Provider,
  config: openid.Configuration,
  optional: OptionalScope[],
): Record<string, string> {
  const offered = config.serverMetadata().scopes_supported ?? [];
  const scopes = ['openid', 'email', 'profile', ...optional.filter((one) => offered.includes(one))];
  return { scope: scopes.join(' '), ...(audience !== clientId && { audience }) };
}

/** An ID token's audience is the client. Any other audience takes an access token. */
export function jwtIn(reply: openid.TokenEndpointResponse, { audience, clientId }: Provider): string {
  const token = audience === clientId ? reply.id_token : reply.access_token;
  if (token?.split('.').length === 3) return token;
  throw new Error(`it gave no JWT for ${audience}. Check audience and client_id in the charter`);
}

export function causeOf(error: unknown): string {
  const refusal =
    error instanceof openid.ResponseBodyError || error instanceof openid.AuthorizationResponseError;
  return refusal ? error.error : (error as Error).message;
}
