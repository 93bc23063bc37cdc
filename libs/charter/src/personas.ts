import { type Names, ROLE_SOULS } from '@charter/constitution';
import { distance } from 'fastest-levenshtein';
import type { Files, Workspace } from './charter.ts';
import type { Fault } from './fault.ts';
import { SERVICE_NAMES } from './integrations.ts';
import { CHARTER_FILE } from './layout.ts';

type Workspaces = Record<string, Workspace>;

/** The first file in each folder of a kind, by the folder's name. */
function foldersOf(files: Files, kind: string): Map<string, string> {
  const found = Object.keys(files).flatMap((file): [string, string][] => {
    const [top, name, rest] = file.split('/');
    return top === kind && name && rest ? [[name, file]] : [];
  });
  return new Map(found.reverse());
}

function agentsOf(workspaces: Workspaces): string[] {
  return [...new Set(Object.values(workspaces).flatMap(({ agents }) => Object.keys(agents)))];
}

function domainsOf(workspaces: Workspaces): string[] {
  return Object.values(workspaces).flatMap(({ agents }) =>
    Object.values(agents).flatMap(({ domain }) => domain ?? []),
  );
}

/** An agent that is only a folder joins every workspace. It has no profile, so it holds only what is delegated to it. */
export function addPersonas(workspaces: Workspaces, files: Files): void {
  const declared = agentsOf(workspaces);
  for (const name of [...foldersOf(files, 'agents').keys()].sort()) {
    if (declared.includes(name)) continue;
    for (const { agents } of Object.values(workspaces))
      agents[name] = { skills: [], spawnableBy: [], unlisted: true };
  }
}

/** Differs only in letter case, separators, one letter of a long name, or two neighbours swapped. */
function isSlip(one: string, other: string): boolean {
  const [left, right] = [one, other].map((name) => name.toLowerCase().replace(/[_.-]/g, '')) as [
    string,
    string,
  ];
  const apart = distance(left, right);
  const sameLetters = [...left].sort().join() === [...right].sort().join();
  const numbered = /\d/.test(left + right);
  return apart === 0 || (!numbered && ((apart === 1 && left.length > 6) || (apart === 2 && sameLetters)));
}

/** A folder whose name is a slip would leave an agent without its soul, or its domain's values, unnoticed. */
export function checkFolderNames(workspaces: Workspaces, files: Files): Fault[] {
  return Object.entries({ agent: agentsOf(workspaces), domain: domainsOf(workspaces) }).flatMap(
    ([kind, names]) => {
      const folders = foldersOf(files, `${kind}s`);
      const bare = names.filter((name) => !folders.has(name));
      return [...folders].flatMap(([name, file]): Fault[] => {
        const meant =
          names.includes(name) || Object.hasOwn(ROLE_SOULS, name)
            ? undefined
            : bare.find((each) => isSlip(name, each));
        if (meant === undefined) return [];
        const suggestion = `Did you mean ${kind}s/${meant}? If both are meant, name both in ${CHARTER_FILE}.`;
        return [{ file, line: 1, message: `There is no ${kind} "${name}".`, suggestion }];
      });
    },
  );
}

/** All that a heuristic may name. */
export function namesIn(workspaces: Workspaces, files: Files): Names {
  const integrations = new Map<string, string[] | undefined>(SERVICE_NAMES.map((name) => [name, undefined]));
  for (const [name, { config, actions }] of Object.values(workspaces).flatMap((each) =>
    Object.entries(each.integrations),
  )) {
    const open =
      config.kind === 'mcp' ||
      Object.keys(actions).length === 0 ||
      (integrations.has(name) && !integrations.get(name));
    integrations.set(
      name,
      open ? undefined : [...new Set([...(integrations.get(name) ?? []), ...Object.keys(actions)])],
    );
  }
  return {
    workspace: Object.keys(workspaces),
    agent: [...agentsOf(workspaces), ...foldersOf(files, 'agents').keys(), ...Object.keys(ROLE_SOULS)],
    domain: [...domainsOf(workspaces), ...foldersOf(files, 'domains').keys()],
    integrations,
  };
}
