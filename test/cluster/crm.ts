export const CRM_SECRET = 'crm-secret-7f3a9c51e2';
export const env = { CHARTER_SECRET_CRM_TOKEN: CRM_SECRET };

/** Notes run at once and cost a cent; refunds wait for a person. */
export const crmCharter = (url: string): string => `
org: acme
members:
  louis: { tier: executive }
integrations:
  crm:
    kind: http
    url: ${url}
    secret: crm-token
    actions:
      note: { description: Add a note, request: 'POST /orders/{order}/notes', permission: 'note:orders/{order}', price: 0.01 }
      refund: { description: Refund an order, request: 'POST /orders/{order}/refunds', permission: 'refund:orders/{order}' }
agents:
  clerk:
    permissions:
      - { allow: 'crm:note:orders/*', mode: auto }
      - { allow: 'crm:refund:orders/*', mode: approve }
`;
