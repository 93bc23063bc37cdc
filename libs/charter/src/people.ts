import { TIERS } from '@charter/contracts';
import { type Charter, mapTable, own } from './charter.ts';
import { suggest } from './fault.ts';
import { checkDistinct, checkKnown, type Claim, claimsOf } from './names.ts';
import type { Written } from './schema/index.ts';
import type { Path, Source } from './source.ts';

export type People = Pick<Charter, 'owner' | 'members' | 'groups' | 'oidc' | 'workloads'>;

const SESSION_OWNER = 'session-owner';

function checkIdentities(source: Source, written: Written): void {
  const reserved = [...TIERS, SESSION_OWNER].map((key) => ({
    key,
    what: `the built-in role "${key}"`,
    path: [],
  }));
  const members = claimsOf('member', written.members, ['members']);
  const groups = claimsOf('group', written.groups, ['groups']);
  checkDistinct(source, [
    ...reserved,
    ...members,
    ...groups,
    ...claimsOf('workload', written.workloads, ['workloads']),
  ]);

  for (const field of ['slack', 'email'] as const) {
    const claims = Object.entries(written.members).flatMap(([name, { [field]: key }]): Claim[] =>
      key === undefined ? [] : [{ key, what: `the ${field} of "${name}"`, path: ['members', name, field] }],
    );
    checkDistinct(source, claims, 'Each must lead to one member.');
  }
  const subjects = Object.entries(written.workloads ?? {}).map(([name, { issuer, audience, subject }]) => ({
    key: JSON.stringify([issuer, audience, subject]),
    what: `the subject of "${name}"`,
    path: ['workloads', name, 'subject'],
  }));
  checkDistinct(source, subjects, 'A token must lead to one workload, so merge them.');
}

export function resolvePeople(source: Source, written: Written, allWorkspaces: string[]): People {
  checkIdentities(source, written);
  const workspacesAt = (path: Path, listed = allWorkspaces): string[] => {
    checkKnown(source, [...path, 'workspaces'], 'workspace', listed, allWorkspaces);
    return [...new Set(listed)];
  };
  const groups = mapTable(written.groups, (group, name) => ({
    tier: group?.tier,
    workspaces: workspacesAt(['groups', name], group?.workspaces),
    limited: group?.workspaces && (true as const),
  }));
  const groupNames = Object.keys(groups);
  const members = mapTable(written.members, (member, name) => {
    checkKnown(source, ['members', name, 'groups'], 'group', member.groups, groupNames);
    const limited = member.workspaces && (true as const);
    return { ...member, workspaces: workspacesAt(['members', name], member.workspaces), limited };
  });
  const workloads = mapTable(written.workloads, ({ jwks_url, workspaces, ...workload }, name) => ({
    ...workload,
    jwksUrl: jwks_url,
    workspaces: workspacesAt(['workloads', name], workspaces),
  }));

  const owner = source.keysOf('members', members).find((name) => members[name]?.tier === 'executive');
  if (owner === undefined) {
    const message = 'No member is an executive, so nobody could ever change this charter.';
    source.fault(['members'], message, 'Give one member "tier: executive".');
  }
  const provider = written.identity?.oidc;
  const oidc = provider && {
    issuer: provider.issuer,
    audience: provider.audience,
    clientId: provider.client_id,
    nameClaim: provider.name_claim,
    groupsClaim: provider.groups_claim,
  };
  return { owner: owner ?? '', members, groups, oidc, workloads };
}

/** Turns the names in `approvers` and `spawnable_by` into roles such as `member:alice`. */
export class Roles {
  private readonly source: Source;
  private readonly people: People;
  private readonly byName = new Map<string, string>();

  constructor(source: Source, people: People) {
    this.source = source;
    this.people = people;
    const kinds = { member: Object.keys(people.members), group: Object.keys(people.groups), tier: TIERS };
    for (const [kind, names] of Object.entries(kinds)) {
      for (const name of names) this.byName.set(name, `${kind}:${name}`);
    }
  }

  resolve(path: Path, names: readonly string[], workspace: string, deed: 'approve' | 'spawn'): string[] {
    const extra = deed === 'approve' ? [SESSION_OWNER] : [];
    const roles = names.map((name, index) => {
      if (extra.includes(name)) return name;
      const bare = this.byName.has(name) ? name : name.replace(/^(member|group|tier):/, '');
      const role = this.byName.get(bare);
      const member = own(this.people.members, bare);
      const at = [...path, index];
      if (this.source.full) return name;
      if (role === undefined || (name !== bare && name !== role)) {
        const advice = own(this.people.workloads, name)
          ? 'A workload approves nothing, and spawns the agents in its own "spawn" list.'
          : suggest(bare, [...this.byName.keys(), ...extra]);
        this.source.fault(at, `There is no member, group or tier "${name}".`, advice);
      } else if (role === 'tier:auditor' || member?.tier === 'auditor') {
        this.source.fault(
          at,
          `"${name}" cannot ${deed}, because an auditor only reads.`,
          'Name someone else.',
        );
      } else if (member && !member.workspaces.includes(workspace)) {
        const advice = `Add "${workspace}" to their workspaces, or name someone else.`;
        this.source.fault(at, `"${name}" cannot ${deed} here, not being in this workspace.`, advice);
      }
      return role ?? name;
    });
    return [...new Set(roles)].sort();
  }
}
