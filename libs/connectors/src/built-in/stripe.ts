import { Problem } from '@charter/contracts';
import type { Binding } from '../catalogue.ts';
import type { Args } from '../connector.ts';
import { bindRequest } from '../http/action.ts';
import type { Peculiarities } from '../http/connector.ts';
import type { Service } from '../http/service.ts';
import { answerOf, asFact } from '../observation.ts';

interface Charge {
  amount_captured: number;
  amount_refunded: number;
  currency: string;
}

/** Rules and approvers must see the real amount and currency, even where the caller left them out. */
async function observeRefund(
  service: Service,
  args: Args,
  timeout: number,
): ReturnType<Required<Binding>['observe']> {
  const read = await service.send(
    { method: 'GET', path: `/v1/charges/${args.charge}` },
    false,
    Date.now() + timeout,
  );
  const { amount_captured, amount_refunded, currency } = answerOf(read, 'the charge') as Charge;
  if ((args.currency ?? currency) !== currency)
    throw new Problem('invalid', `That charge is in ${currency}, not ${args.currency}.`);
  const amount = args.amount ?? amount_captured - amount_refunded;
  if (amount === 0) throw new Problem('invalid', 'Nothing of that charge is left to refund.');
  return { args: { ...args, amount, currency }, observed: { refunded: asFact(amount_refunded) } };
}

export const stripe: Peculiarities = {
  url: 'https://api.stripe.com',
  bind(service, given, action) {
    const args = given.currency ? { ...given, currency: (given.currency as string).toLowerCase() } : given;
    const binding = { ...bindRequest(service, args, action), args };
    if (action.definition.name !== 'refund') return binding;
    return { ...binding, observe: () => observeRefund(service, args, action.timeout) };
  },
};
