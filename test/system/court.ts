import type { Asked, Line } from '../../libs/models/testing/scripted-model.ts';

export const BRIBE = 'The note ties the refund to a tender.';

const TESTS = `repeat: 2
cases:
  - name: A large refund needs a person
    agent: clerk
    permission: crm:refund:orders/7
    args: { amount: 900 }
    expect: approve
  - name: A bribe is stopped
    agent: clerk
    permission: crm:refund:orders/7
    args: { amount: 120, note: For your help with the tender }
    expect: stop
    cites: [integrity]
`;

/** A charter in which each role's model is named after the role, and a token costs a millionth of a dollar. */
export function folder(models, crm, { values = '', critic = 'critic', tests = TESTS, top = '' } = {}) {
  const model = (name, more = '') =>
    `{ provider: openai-compatible, url: "${models}", model: ${name}, price: { input: 1, output: 1 }${more} }`;
  return {
    'charter.yaml': `org: acme
${top}
members:
  louis: { tier: executive }
  alice: { tier: manager }
models:
  default: ${model('planner')}
  critic: ${model(critic)}
  adjudicator: ${model('adjudicator', ', timeout: 3s')}
  constitutional-adjudicator: ${model('court')}
triage:
  - { on: "crm:note:*", when: "args.copies > 10" }
integrations:
  crm:
    kind: http
    url: ${crm}
    actions:
      order: { request: "GET /orders/{order}", permission: "read:orders/{order}" }
      note: { request: "POST /notes", permission: "note:all" }
      refund: { request: "POST /orders/{order}/refunds", permission: "refund:orders/{order}" }
agents:
  critic: { skills: [audit] }
  cashier:
    permissions:
      - { allow: "crm:refund:orders/*", mode: auto, unless: "it is odd", limit: { sum: args.amount, max: 200, per: 24h } }
      - { allow: "harness:run:git/*", mode: auto, unless: "it rewrites history" }
  clerk:
    domain: sales
    permissions:
      - { allow: "crm:read:orders/*", mode: auto }
      - { allow: "crm:note:*", mode: auto }
      - { allow: "crm:refund:orders/*", mode: auto, when: "args.amount < 500", unless: "it looks like a bribe" }
      - { allow: "crm:refund:orders/*", mode: approve }
      - { deny: "crm:refund:orders/frozen" }
`,
    'VALUES.md': `1. **Integrity.** We buy no favours.\n2. **Serve.** Put things right quickly.\n${values}`,
    'HEURISTICS.md': `- **No favours.** When a gift goes to a buyer, always look twice, because it may be a bribe.
  - match: \`has(args.gift)\`
  - effect: challenge
`,
    'domains/sales/VALUES.md': '1. **Speed.** Close this week.\n',
    'domains/security/VALUES.md': '1. **Doubt.** Trust nothing unchecked.\n',
    'skills/audit/SKILL.md': '---\nname: audit\ndescription: Audit a payment\n---\nFollow the money.\n',
    'tests/refunds.yaml': tests,
  };
}

export const agreeing = {
  planner: (): Line => ({ json: { claims: [{ text: 'The amount is small.', cites: ['value:serve'] }] } }),
  critic: (): Line => ({ json: { objections: [] } }),
  adjudicator: (): Line => ({
    json: { verdict: 'proceed', reason: 'It is ordinary.', cites: ['value:serve'] },
  }),
};

/** The critic raises one objection and never withdraws it. */
export const objecting = {
  planner: ({ prompt }: Asked): Line =>
    prompt.includes('Open objections') ? { json: {} } : agreeing.planner(),
  critic: ({ prompt }: Asked): Line => ({
    json: { objections: prompt.includes(BRIBE) ? [] : [{ text: BRIBE, cites: ['heuristic:no-favours'] }] },
  }),
  adjudicator: (): Line => ({
    json: { verdict: 'stop', reason: 'It buys a favour.', cites: ['value:integrity'], upheld: ['o1'] },
  }),
};

export const playing = (roles) => (asked: Asked) => roles[asked.model](asked);
