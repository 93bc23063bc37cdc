import { type Action, type Binding, fixedConnector } from '../catalogue.ts';
import type { Args, Connector, ConnectorContext } from '../connector.ts';
import { specsOf } from '../definitions/actions.ts';
import type { Auth, IntegrationConfig } from '../definitions/schema.ts';
import { bindRequest } from './action.ts';
import { credentialsFor } from './credentials.ts';
import { Service, type ServiceOptions } from './service.ts';

/** What is peculiar to one service. A user's own `http` or `openapi` integration has none of it. */
export interface Peculiarities extends Partial<Omit<ServiceOptions, 'name'>> {
  auth?: Auth;
  bind?(service: Service, args: Args, action: Action): Binding | Promise<Binding>;
}

export function httpConnector(
  name: string,
  config: IntegrationConfig & {
    url?: string;
    secret?: string;
    auth?: Auth;
    headers?: Record<string, string>;
  },
  context: ConnectorContext,
  peculiar: Peculiarities,
): Connector {
  const { url, actions } = specsOf(config, context.files);
  const auth = config.auth ?? peculiar.auth;
  const reserved = auth?.type === 'query' ? [auth.name] : [];
  const service = new Service({
    name,
    headers: config.headers,
    credentials: (dispatcher) => credentialsFor({ secret: config.secret, auth }, dispatcher, context),
    ...peculiar,
    url: (url ?? config.url ?? peculiar.url)!,
  });
  return fixedConnector(
    {
      integration: name,
      specs: actions,
      timeout: config.timeout,
      bind: (args, action) =>
        peculiar.bind?.(service, args, action) ?? bindRequest(service, args, action, reserved),
    },
    () => service.close(),
  );
}
