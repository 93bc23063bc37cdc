import { github } from './built-in/github/index.ts';
import { discord, email, sms } from './built-in/messaging.ts';
import { computeConnector } from './built-in/model-actions.ts';
import { slack } from './built-in/slack.ts';
import { stripe } from './built-in/stripe.ts';
import { webConnector } from './built-in/web/index.ts';
import { define } from './catalogue.ts';
import type { ActionDefinition, Connector, ConnectorContext } from './connector.ts';
import { specsOf } from './definitions/actions.ts';
import { BUILT_IN_ACTIONS } from './definitions/built-in.ts';
import type { IntegrationConfig } from './definitions/schema.ts';
import { httpConnector } from './http/connector.ts';
import { McpConnector } from './mcp/connector.ts';

export { checked as slackOutcome, escapeForSlack } from './built-in/slack.ts';
export type * from './connector.ts';
export { postJson } from './http/post.ts';

export interface KnownIntegration {
  /** What a charter would usually call it, which its permissions here assume. */
  name: string;
  kind: IntegrationConfig['kind'];
  actions: readonly ActionDefinition[];
}

/** Every kind that brings its own actions, connected or not. */
export const KNOWN_INTEGRATIONS: readonly KnownIntegration[] = Object.entries(BUILT_IN_ACTIONS).map(
  ([kind, specs]) => ({
    name: kind,
    kind: kind as IntegrationConfig['kind'],
    actions: Object.entries(specs).map(([action, spec]) => define(kind, action, spec)),
  }),
);

export function createConnector(
  name: string,
  config: IntegrationConfig,
  context: ConnectorContext,
): Connector {
  switch (config.kind) {
    case 'mcp':
      return new McpConnector(name, config, context);
    case 'http':
    case 'openapi':
      return httpConnector(name, config, context, { followsRedirects: true });
    case 'github':
      return httpConnector(name, config, context, github(name, config, context));
    case 'slack':
      return httpConnector(name, config, context, slack());
    case 'stripe':
      return httpConnector(name, config, context, stripe);
    case 'email':
      return httpConnector(name, config, context, email(config));
    case 'discord':
      return httpConnector(name, config, context, discord);
    case 'sms':
      return httpConnector(name, config, context, sms(config));
    case 'web':
      return webConnector(name, config);
    case 'compute': {
      const specs = specsOf(config, context.files).actions;
      return computeConnector({ integration: name, specs, timeout: config.timeout }, context.models);
    }
  }
}
