import { isDeepStrictEqual } from 'node:util';
import { type Answer, type Loopback, type Received, startLoopback } from './loopback.ts';

export interface Charge {
  id: string;
  amount: number;
  amount_captured: number;
  amount_refunded: number;
  currency: string;
  customer?: string;
}

export interface Stripe extends Loopback {
  token: string;
  charges: Charge[];
  refunds: { id: string; charge: string; amount: number }[];
  addCharge(amount: number, currency?: string, customer?: string): Charge;
}

const refusal = (status: number, message: string): Answer => ({ status, body: { error: { message } } });

/** A stand-in for Stripe's v1 API: form bodies, minor units, and idempotency keys that replay the first result. */
export async function startStripe({ token = 'sk_test_stand_in' } = {}): Promise<Stripe> {
  const charges: Charge[] = [];
  const refunds: Stripe['refunds'] = [];
  const replays = new Map<unknown, { body: unknown; answer: Answer }>();

  function addCharge(amount: number, currency = 'usd', customer?: string): Charge {
    const id = `ch_${charges.length + 1}`;
    charges.push({ id, amount, amount_captured: amount, amount_refunded: 0, currency, customer });
    return charges.at(-1)!;
  }

  function act({ method, path, query, body }: Received): Answer {
    if (path === '/v1/charges' && method === 'POST')
      return { body: addCharge(Number(body.amount), body.currency, body.customer) };
    if (path === '/v1/charges') {
      const data = charges.filter(({ customer }) => (query.customer ?? customer) === customer);
      return { body: { object: 'list', data } };
    }
    const charge = charges.find(({ id }) => id === (body?.charge ?? path.split('/').at(-1)));
    if (!charge) return refusal(404, 'No such charge');
    if (path !== '/v1/refunds') return { body: charge };
    if (body.currency) return refusal(400, 'Received unknown parameter: currency');
    const left = charge.amount_captured - charge.amount_refunded;
    const amount = Number(body.amount ?? left);
    if (amount > left || left === 0) return refusal(400, 'The refund is greater than the unrefunded amount');
    charge.amount_refunded += amount;
    refunds.push({ id: `re_${refunds.length + 1}`, charge: charge.id, amount });
    return { body: refunds.at(-1) };
  }

  const server = await startLoopback((request) => {
    const { headers, body } = request;
    if (headers.authorization !== `Bearer ${token}`) return refusal(401, 'Invalid API Key provided');
    if (headers['content-type']?.includes('json')) return refusal(400, 'Bodies must be form-encoded');
    const key = headers['idempotency-key'];
    const first = replays.get(key);
    if (first)
      return isDeepStrictEqual(first.body, body)
        ? first.answer
        : refusal(400, 'That key had other parameters');
    const answer = structuredClone(act(request));
    if (key && !answer.status) replays.set(key, { body, answer });
    return answer;
  });
  return { ...server, token, charges, refunds, addCharge };
}
