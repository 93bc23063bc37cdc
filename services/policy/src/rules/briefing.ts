import { agentOf, type Control } from '@charter/authority';
import { own } from '@charter/charter';
import { Problem } from '@charter/contracts';

export interface Equipment {
  agent: string;
  domains: string[];
  skills: string[];
}

/** What an agent is spawned with: its domain, its own skills, and those that the spawner adds. */
export function equip(
  control: Control,
  workspace: string,
  agent: string,
  added: readonly string[] = [],
): Equipment {
  const { domain, skills = [] } = agentOf(control, workspace, agent) ?? {};
  const known = control.charter.constitution.skills;
  const missing = added.find((skill) => !own(known, skill));
  if (missing !== undefined) {
    const names = Object.keys(known).slice(0, 20).join(', ');
    const advice = names ? `The charter has: ${names}.` : 'Write it in skills/NAME/SKILL.md, then apply.';
    throw new Problem('not-found', `There is no skill "${missing}". ${advice}`);
  }
  return {
    agent,
    domains: domain === undefined ? [] : [domain],
    skills: [...new Set([...skills, ...added])],
  };
}
