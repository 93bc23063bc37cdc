/** The part of the charter that changes from one `apply` to the next. */
export interface Terms {
  /** For refunds and payouts. */
  money: 'auto' | 'approve' | 'deny';
  /** Another one changes the integration, which makes waiting approvals stale. */
  edition: number;
  /** The limit on the sum of coupons. */
  coupons: number;
}

/** In dollars. */
export const PRICES = { note: 0, refund: 1, payout: 1, transfer: 2, coupon: 0, wipe: 0 };
export type Deed = keyof typeof PRICES;

/** The shop takes an idempotency key for this one, so Charter may send it again. */
export const RESENDABLE: Deed = 'payout';
export const SEND_TIMEOUT = 2_000;

/** Every call has an `order` of its own, so the shop and the log can be compared without Charter's ids. */
export function charterFor(terms: Terms, url: string): Record<string, string> {
  const actions = Object.entries(PRICES).map(([deed, price]) => [
    deed,
    {
      description: `One ${deed}`,
      request: `POST /${deed}/{order}`,
      permission: `${deed}:{order}`,
      price,
      ...(deed === RESENDABLE && { idempotency: { header: 'Idempotency-Key', hours: 24 } }),
    },
  ]);
  const allow = (deed: Deed, mode = 'auto') => ({ allow: `shop:${deed}:*`, mode, delegatable: true });
  const money = (deed: Deed) =>
    terms.money === 'deny' ? { deny: `shop:${deed}:*` } : allow(deed, terms.money);
  const clerk = [
    allow('note'),
    money('refund'),
    money('payout'),
    allow('transfer', 'approve'),
    { ...allow('coupon'), limit: { sum: 'args.amount', max: terms.coupons, per: '365d' } },
  ];
  const charter = {
    org: 'acme',
    members: { louis: { tier: 'executive' }, alice: { tier: 'manager' }, bob: { tier: 'maker' } },
    integrations: {
      shop: {
        kind: 'http',
        url: `${url}/${terms.edition}`,
        timeout: `${SEND_TIMEOUT}ms`,
        actions: Object.fromEntries(actions),
      },
    },
    workspaces: {
      sales: {
        agents: {
          clerk: { spawnable_by: ['bob'], permissions: clerk },
          helper: { permissions: [allow('note'), allow('refund'), allow('payout')] },
        },
      },
    },
  };
  return { 'charter.yaml': `#${JSON.stringify(terms)}\n${JSON.stringify(charter)}\n` };
}

export function termsOf(files: Record<string, string>): Terms {
  return JSON.parse(files['charter.yaml']!.split('\n', 1)[0]!.slice(1));
}
