import { parseConstitution } from '@charter/constitution';
import { resolveAgents } from './agents.ts';
import { type Charter, type Files, mapTable, own } from './charter.ts';
import type { Fault } from './fault.ts';
import { checkContents, checkPaths } from './file-faults.ts';
import { Integrations } from './integrations.ts';
import { CHARTER_FILE } from './layout.ts';
import { resolveModels } from './models.ts';
import { checkDistinct, checkKnown, claimsOf } from './names.ts';
import { resolvePeople, Roles } from './people.ts';
import { addPersonas, checkFolderNames, namesIn } from './personas.ts';
import { resolveRuntime } from './runtime.ts';
import { charterSchema, type Written, type WrittenWorkspace } from './schema/index.ts';
import { notifySecrets } from './schema/notify.ts';
import { checkShape } from './shape.ts';
import { type Path, Source } from './source.ts';
import { parseTests } from './tests.ts';
import { Thresholds } from './thresholds.ts';

const DEFAULT_WORKSPACE = 'default';

function workspacesOf(source: Source, written: Written): Record<string, WrittenWorkspace & { path: Path }> {
  const { agents, sources, signals, triggers, metrics, assumptions, notify } = written;
  const contents = { agents, sources, signals, triggers, metrics, assumptions, notify };
  if (Object.keys(written.workspaces ?? {}).length === 0) {
    return { [DEFAULT_WORKSPACE]: { ...contents, path: [] } };
  }
  for (const [key, table] of Object.entries(contents)) {
    if (table)
      source.fault(
        [key],
        `A charter with workspaces has no top-level "${key}".`,
        'Move them into a workspace.',
      );
  }
  checkDistinct(source, claimsOf('workspace', written.workspaces, ['workspaces']));
  return mapTable(written.workspaces, (workspace, name) => ({ ...workspace, path: ['workspaces', name] }));
}

function resolve(source: Source, written: Written, files: Files): Omit<Charter, 'constitution'> {
  const writtenWorkspaces = workspacesOf(source, written);
  const names = source.keysOf('workspaces', writtenWorkspaces);
  const people = resolvePeople(source, written, names);
  const roles = new Roles(source, people);
  const available = new Integrations(source, files, written.integrations);
  const thresholds = new Thresholds(source, written.triage);

  const workspaces = mapTable(writtenWorkspaces, ({ path, ...contents }, workspace) => {
    const { integrations, vocabulary } = available.within(path, contents.integrations);
    const assumptions = Object.keys(contents.assumptions ?? {});
    const scope = { source, roles, vocabulary, workspace, assumptions };
    const agents = resolveAgents(scope, [...path, 'agents'], contents.agents, people, files);
    for (const [name, hook] of Object.entries(contents.sources ?? {}))
      if ('secret' in hook) available.claimSecret(hook.secret, [...path, 'sources', name]);
    for (const secret of notifySecrets(contents.notify)) available.claimSecret(secret, [...path, 'notify']);
    return {
      integrations,
      thresholds: thresholds.within(vocabulary),
      agents,
      ...resolveRuntime(scope, path, contents, agents),
    };
  });
  available.checkSecrets();
  checkKnown(source, ['feed'], 'workspace', written.feed ?? [], names);
  thresholds.checkUsed();
  for (const [name, workload] of Object.entries(people.workloads)) {
    const agents = workload.workspaces.flatMap((each) => Object.keys(own(workspaces, each)?.agents ?? {}));
    checkKnown(source, ['workloads', name, 'spawn'], 'agent', workload.spawn, agents);
  }
  return {
    org: written.org,
    defaultWorkspace: names[0] ?? DEFAULT_WORKSPACE,
    approvalTimeout: written.approval_timeout,
    retention: written.retention,
    ...people,
    feed: written.feed,
    models: resolveModels(source, written.models),
    dialectic: written.dialectic,
    runs: written.runs,
    review: written.review,
    learning: written.learning,
    trust: written.trust,
    tests: [],
    workspaces,
  };
}

/** Checks a folder's files and fills in every default. It reads no clock, disk or network. */
export function parseCharter(files: Files): { charter: Charter } | { faults: Fault[] } {
  const unusable = checkPaths(files);
  if (unusable.length > 0) return { faults: unusable };

  const source = new Source(files[CHARTER_FILE] ?? '');
  const written = checkShape(source, charterSchema);
  const resolved = written && resolve(source, written, files);
  const { constitution, faults: misread } = parseConstitution(files, {
    heuristicTokens: written?.prompt?.heuristic_tokens,
    names: resolved && namesIn(resolved.workspaces, files),
  });
  const charter = resolved && { ...resolved, constitution };
  const faults = source.faults.toSorted((one, other) => one.line - other.line);
  faults.push(...misread.slice(0, 100));
  if (charter) faults.push(...checkContents(files, charter), ...checkFolderNames(charter.workspaces, files));
  if (!charter || faults.length > 0) return { faults };
  addPersonas(charter.workspaces, files);
  const { tests, faults: mistested } = parseTests(files, charter, { source, cases: written?.tests ?? [] });
  if (mistested.length > 0) return { faults: mistested };
  // What is used now is then exactly what comes back from the log later.
  return { charter: JSON.parse(JSON.stringify({ ...charter, tests })) as Charter };
}
