import type { ConfigOf } from '../definitions/schema.ts';
import { bindRequest } from '../http/action.ts';
import type { Peculiarities } from '../http/connector.ts';

export const discord: Peculiarities = { url: 'https://discord.com', auth: { type: 'webhook' } };

export function email({ from }: ConfigOf<'email'>): Peculiarities {
  return {
    url: 'https://api.resend.com',
    bind(service, given, action) {
      const args = { ...given, to: (given.to as string).toLowerCase() };
      return { ...bindRequest(service, { ...args, from }, action), args };
    },
  };
}

export function sms({ account, from }: ConfigOf<'sms'>): Peculiarities {
  return {
    url: 'https://api.twilio.com',
    auth: { type: 'basic', user: account },
    bind: (service, args, action) => bindRequest(service, { ...args, account, from }, action),
  };
}
