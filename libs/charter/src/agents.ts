import { type Agent, type Files, mapTable } from './charter.ts';
import { nearest } from './fault.ts';
import { checkDistinct, claimsOf } from './names.ts';
import type { People } from './people.ts';
import { resolveRules, type Scope } from './rules.ts';
import type { WrittenWorkspace } from './schema/index.ts';
import type { Path, Source } from './source.ts';

/** A charter.yaml is sound alone, so a name is a mistake only in a folder that has skills. */
function checkSkills(source: Source, path: Path, skills: readonly string[], files: Files): void {
  for (const [index, skill] of skills.entries()) {
    const file = `skills/${skill}/SKILL.md`;
    if (source.full || Object.hasOwn(files, file)) continue;
    const written = Object.keys(files).flatMap((each) => /^skills\/([^/]+)/i.exec(each)?.[1] ?? []);
    if (written.length === 0) return;
    const near = nearest(skill, written);
    source.fault(
      [...path, index],
      `There is no skill "${skill}".`,
      near ? `Did you mean "${near}"?` : `Write it in ${file}.`,
    );
  }
}

export function resolveAgents(
  scope: Scope,
  path: Path,
  written: WrittenWorkspace['agents'],
  { workloads }: People,
  files: Files,
): Record<string, Agent> {
  const { source, roles, workspace } = scope;
  checkDistinct(source, claimsOf('agent', written, path));
  return mapTable(written, (agent, name) => {
    const { domain, tier, budget, permissions, skills = [], spawnable_by: spawners = [] } = agent ?? {};
    checkSkills(source, [...path, name, 'skills'], skills, files);
    const programs = Object.entries(workloads)
      .filter(([, { spawn, workspaces }]) => spawn.includes(name) && workspaces.includes(workspace))
      .map(([workload]) => `workload:${workload}`);
    return {
      domain,
      tier,
      skills,
      spawnableBy: [
        ...roles.resolve([...path, name, 'spawnable_by'], spawners, workspace, 'spawn'),
        ...programs,
      ],
      budget,
      // Commenting out the last rule must leave a ceiling of nothing, not remove the ceiling.
      rules:
        permissions === undefined
          ? undefined
          : resolveRules(scope, name, [...path, name, 'permissions'], permissions ?? []),
    };
  });
}
