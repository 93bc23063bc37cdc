import { TIERS } from '@charter/contracts';
import { z } from 'zod';
import { name, table, text } from './values.ts';

const tier = z.enum(TIERS);
const workspaces = z.array(text).optional().describe('All workspaces if left out');

const memberName = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.@+-]{0,127}$/u,
    'must be letters, digits and ". _ @ + -", with no spaces',
  );
/** Identity providers put spaces and slashes in the names of groups. */
const groupName = z.string().regex(/^\P{Cc}{1,200}$/u, 'must be 1 to 200 printable characters');

/** Signing keys fetched over plain HTTP could be swapped on the way. */
const keySource = z
  .url({ protocol: /^https?$/, error: 'must be an https URL', abort: true })
  .refine((written) => {
    const { protocol, hostname } = new URL(written);
    return protocol === 'https:' || ['localhost', '127.0.0.1', '[::1]'].includes(hostname);
  }, 'must use https, unless it is on this machine');

const member = z.strictObject({
  tier: tier.describe('A maker works, a manager approves, an executive amends, an auditor only reads'),
  workspaces,
  groups: z.array(text).default([]).describe('Names from the top-level groups'),
  slack: text.optional().describe('Their Slack user id'),
  email: z.email('must be an email address').toLowerCase().optional(),
});

const group = z.strictObject({
  tier: tier.optional().describe('Granted to whoever the identity provider puts in this group'),
  workspaces,
});

const oidc = z.strictObject({
  issuer: keySource,
  audience: text,
  client_id: text.optional().describe('The public client that `charter login` uses'),
  name_claim: text.default('email'),
  groups_claim: text.default('groups'),
});

const workload = z
  .strictObject({
    issuer: text,
    audience: text,
    subject: text.describe('Such as system:serviceaccount:NAMESPACE:NAME'),
    jwks_url: keySource.optional().describe("Found through the issuer's discovery document if left out"),
    workspaces,
    spawn: z.array(text).default([]).describe('The agents that it may spawn'),
    apply: z.boolean().default(false).describe('Whether it may apply a charter'),
  })
  .refine(({ issuer, jwks_url }) => jwks_url !== undefined || keySource.safeParse(issuer).success, {
    path: ['issuer'],
    error: 'must be an https URL, unless jwks_url says where its keys are',
  });

export const identityKeys = {
  members: z.record(memberName, member).describe('The people, of whom at least one is an executive'),
  groups: table(groupName, group.nullable()),
  identity: z.strictObject({ oidc }).optional(),
  workloads: table(name, workload),
};
