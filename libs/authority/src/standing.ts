import { own, type Agent, type Charter, type Trigger } from '@charter/charter';
import { TIERS, type Tier } from '@charter/contracts';
import type { Control } from './control.ts';

/** What the charter makes of one person. */
export interface Standing {
  tier: Tier;
  roles: string[];
  workspaces: string[];
}

function outranks(tier: Tier, other: Tier): boolean {
  return TIERS.indexOf(tier) > TIERS.indexOf(other);
}

function rolesOf(name: string, tier: Tier, groups: string[]): string[] {
  return [`member:${name}`, `tier:${tier}`, ...groups.map((group) => `group:${group}`)];
}

/**
 * A member has the tier that the charter gives them. Anyone else has the highest that their groups give in that
 * workspace, so a tier held in one workspace never carries into another. With no workspace named, only groups
 * that reach every workspace count.
 */
export function standingOf(control: Control, name: string, workspace?: string): Standing | undefined {
  const { charter } = control;
  const reported = control.people.get(name)?.groups ?? [];
  const member = own(charter.members, name);
  if (member) {
    const { tier, workspaces } = member;
    if (workspace !== undefined && !workspaces.includes(workspace)) return undefined;
    return { tier, workspaces, roles: rolesOf(name, tier, [...member.groups, ...reported]) };
  }
  const needed = workspace === undefined ? Object.keys(charter.workspaces) : [workspace];
  let tier: Tier | undefined;
  for (const group of tieredGroups(charter, reported)) {
    if (needed.every((one) => group.workspaces.includes(one)) && (!tier || outranks(group.tier, tier))) {
      tier = group.tier;
    }
  }
  return tier && { tier, workspaces: workspacesOf(control, name), roles: rolesOf(name, tier, reported) };
}

function tieredGroups(charter: Charter, names: string[]): { tier: Tier; workspaces: string[] }[] {
  return names.flatMap((name) => {
    const group = own(charter.groups, name);
    return group?.tier ? [{ tier: group.tier, workspaces: group.workspaces }] : [];
  });
}

export function workspacesOf(control: Control, name: string): string[] {
  const member = own(control.charter.members, name);
  if (member) return member.workspaces;
  const groups = tieredGroups(control.charter, control.people.get(name)?.groups ?? []);
  return [...new Set(groups.flatMap(({ workspaces }) => workspaces))];
}

/** Everyone who may use some workspace. */
export function principalsOf(control: Control): string[] {
  const { members, workloads } = control.charter;
  const people = [...Object.keys(members), ...control.people.keys()];
  return [
    ...people.filter((name) => workspacesOf(control, name).length > 0).map((name) => `member:${name}`),
    ...Object.keys(workloads).map((name) => `workload:${name}`),
  ];
}

export function agentOf(control: Control, workspace: string, agent: string): Agent | undefined {
  const agents = own(control.charter.workspaces, workspace)?.agents;
  return agents && own(agents, agent);
}

export function triggerOf(control: Control, workspace: string, name: string): Trigger | undefined {
  return own(own(control.charter.workspaces, workspace)?.triggers ?? {}, name);
}

/** Whether this principal is a trigger that started its own agent, with no person behind it. */
export function isTrigger(principal: string): boolean {
  return principal.startsWith('trigger:');
}

/** Whether a member or workload may have a session of this agent. It must stay so while the session lives. */
export function maySpawn(control: Control, principal: string, workspace: string, agent: string): boolean {
  const spawnableBy = agentOf(control, workspace, agent)?.spawnableBy;
  if (!spawnableBy) return false;
  const name = principal.slice(principal.indexOf(':') + 1);
  if (principal.startsWith('workload:')) {
    const workload = own(control.charter.workloads, name);
    return (
      !!workload?.workspaces.includes(workspace) &&
      (workload.spawn.includes(agent) || spawnableBy.includes(principal))
    );
  }
  const standing = standingOf(control, name, workspace);
  if (!standing || standing.tier === 'auditor') return false;
  return outranks(standing.tier, 'maker') || standing.roles.some((role) => spawnableBy.includes(role));
}
