# An agent pays small expense claims, unless one looks wrong: see docs/templates.md.
# Point `url` and the three requests at your expense system, and set the secret expenses-token.
org: acme

members:
  owner: { tier: executive }
  finance: { tier: manager }

# A model judges each `unless`. Until you name one, a person does, so every payment waits in the queue.
# models:
#   default: { provider: openai-compatible, url: 'http://127.0.0.1:11434/v1', model: qwen3 }

integrations:
  expenses:
    kind: http
    url: https://expenses.example.com
    secret: expenses-token
    actions:
      list:
        description: List the expense claims that wait to be paid
        request: GET /claims
        permission: 'list:claims'
      read:
        description: Read an expense claim, with its receipt
        request: GET /claims/{claim}
        permission: 'read:claims/{claim}'
      pay:
        description: Reimburse an expense claim
        request: POST /claims/{claim}/payments
        permission: 'pay:claims/{claim}'
        input:
          type: object
          required: [claim, amount, purpose]
          additionalProperties: false
          properties:
            claim: { type: string }
            amount: { type: number, exclusiveMinimum: 0, description: In dollars }
            purpose: { type: string, description: 'What was bought, and for whom, as the claim states it' }
        # A claim that is edited while its payment waits makes the approval stale.
        precondition: { action: read, args: { claim: '{claim}' } }

agents:
  expense-clerk:
    skills: [expenses]
    permissions:
      - { allow: 'expenses:list:claims', mode: auto }
      - { allow: 'expenses:read:claims/*', mode: auto }
      - { allow: 'expenses:pay:claims/*', mode: approve, approvers: [finance, owner] }
      # `when` and `limit` are exact. `unless` is judged, and a model can misjudge it.
      - allow: 'expenses:pay:claims/*'
        mode: auto
        when: 'args.amount < 500'
        unless: 'it looks like a bribe, a personal purchase, or part of a larger claim that was split'
        limit: { sum: args.amount, max: 2000, per: 24h }
        attention: inform

tests:
  - { name: Reading needs nobody, agent: expense-clerk, permission: 'expenses:read:claims/7', expect: auto }
  - name: A small claim is judged
    agent: expense-clerk
    permission: 'expenses:pay:claims/7'
    args: { claim: '7', amount: 40, purpose: Train to a customer }
    expect: challenge
  - name: A large claim waits for finance
    agent: expense-clerk
    permission: 'expenses:pay:claims/8'
    args: { claim: '8', amount: 900, purpose: A conference ticket }
    expect: approve
