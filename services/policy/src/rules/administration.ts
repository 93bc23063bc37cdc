import { agentOf, evolveControl, pauseKey, standingOf, versionOf, type Control } from '@charter/authority';
import { own, type Charter, type Files } from '@charter/charter';
import {
  attribute,
  ORG,
  Problem,
  requireAdministrator,
  requireManager,
  type Attribution,
  type Caller,
  type Draft,
  type Event,
  type MemberCaller,
} from '@charter/contracts';
import { personName } from './identity.ts';

export interface CheckedFolder {
  files: Files;
  hash: string;
  commit?: string;
  charter: Charter;
}

export function applied(control: Control, by: Attribution, folder: CheckedFolder): Draft<'charter.applied'> {
  const { files, hash, commit, charter } = folder;
  return {
    type: 'charter.applied',
    by,
    facts: { version: versionOf(control) + 1, hash, commit, files, charter },
  };
}

function isDeployer(control: Control, caller: Caller): boolean {
  return caller.kind === 'workload' && own(control.charter.workloads, caller.name)?.apply === true;
}

export function checkMayApply(control: Control, caller: Caller): void {
  if (!isDeployer(control, caller)) requireAdministrator(caller, 'apply a charter');
}

/** The folder describes every workspace, so it is for those who may see them all. */
export function checkMayPull(control: Control, caller: Caller): void {
  const all = Object.keys(control.charter.workspaces);
  const seesAll =
    caller.kind === 'member' && (caller.administers || all.every((one) => caller.workspaces.includes(one)));
  if (!seesAll && !isDeployer(control, caller)) {
    throw new Problem('forbidden', 'Only someone who belongs to every workspace may read the whole charter.');
  }
}

/** Refuses a change after which nobody could administer the system. */
function keepingAnExecutive(control: Control, draft: Draft, now: number, remedy: string): Draft[] {
  const after = evolveControl(control, {
    ...draft,
    ...draft.by,
    at: now,
    revision: control.revision + 1,
  } as unknown as Event);
  const signedIn = after.tokens
    .values()
    .some(({ member, expiresAt }) => !expiresAt && standingOf(after, member)?.tier === 'executive');
  if (signedIn || after.charter.oidc) return [draft];
  throw new Problem('conflict', `That would leave no executive with a token. ${remedy}`);
}

/** Taking out an agent's entry is meant to stop it. With its folder left, it would go on with no ceiling. */
function checkRemovals({ charter: before }: Control, after: Charter): void {
  for (const [workspace, { agents }] of Object.entries(before.workspaces)) {
    const kept = own(after.workspaces, workspace)?.agents ?? {};
    const name = Object.keys(agents).find((each) => agents[each]?.rules && own(kept, each)?.unlisted);
    if (name === undefined) continue;
    throw new Problem(
      'conflict',
      `${name} has lost its entry but still has a folder, so it would go on without its rules. Remove agents/${name} too, or keep an entry for it.`,
    );
  }
}

export function decideApply(control: Control, caller: Caller, folder: CheckedFolder, now: number): Draft[] {
  checkMayApply(control, caller);
  if (control.versions.at(-1)?.hash === folder.hash) return [];
  checkRemovals(control, folder.charter);
  return keepingAnExecutive(
    control,
    applied(control, attribute(caller, ORG), folder),
    now,
    'Add the new executive beside the old one, apply, run `charter token create` for them, and then remove the old one.',
  );
}

export function decideToken(
  control: Control,
  caller: MemberCaller,
  token: { token: string; member: string; hash: string },
): Draft[] {
  requireAdministrator(caller, 'create tokens');
  if (!own(control.charter.members, token.member)) {
    const members = Object.keys(control.charter.members).join(', ');
    throw new Problem(
      'not-found',
      `The charter has no member named ${token.member}. Its members are: ${members}.`,
    );
  }
  return [{ type: 'token.created', by: attribute(caller, ORG), facts: token }];
}

const CREATE_ANOTHER = 'Create another first, with `charter token create`.';

export function decideRevocation(control: Control, caller: MemberCaller, id: string, now: number): Draft[] {
  const token = control.tokens.values().find((one) => one.id === id);
  if (token?.member !== caller.name) requireAdministrator(caller, "revoke someone else's token");
  if (!token) throw new Problem('not-found', `There is no live token ${id}. See \`charter token list\`.`);
  const draft: Draft = { type: 'token.revoked', by: attribute(caller, ORG), facts: { token: id } };
  return keepingAnExecutive(control, draft, now, CREATE_ANOTHER);
}

export function decideRemoval(control: Control, caller: MemberCaller, given: string, now: number): Draft[] {
  requireAdministrator(caller, 'remove a person');
  const name = own(control.charter.members, given) ? given : personName(control, given);
  if (!own(control.charter.members, name) && !control.people.has(name)) {
    throw new Problem('not-found', `Nobody named ${name} is a member or has signed in.`);
  }
  const draft: Draft = { type: 'person.removed', by: attribute(caller, ORG), facts: { name } };
  return keepingAnExecutive(control, draft, now, CREATE_ANOTHER);
}

export function checkAgent(control: Control, workspace: string, agent: string): void {
  if (agentOf(control, workspace, agent)) return;
  const agents = Object.keys(own(control.charter.workspaces, workspace)?.agents ?? {}).join(', ') || 'none';
  throw new Problem(
    'not-found',
    `The workspace ${workspace} has no agent named ${agent}. Its agents are: ${agents}.`,
  );
}

export function decidePause(
  control: Control,
  caller: MemberCaller,
  paused: boolean,
  { agent, reason }: { agent?: string; reason?: string },
): Draft[] {
  requireManager(caller, paused ? 'pause' : 'resume');
  const isPaused = control.paused.has(pauseKey(caller.workspace, agent));
  if (agent !== undefined && !isPaused) checkAgent(control, caller.workspace, agent);
  if (isPaused === paused) return [];
  const content = reason === undefined ? undefined : { reason };
  return [{ type: paused ? 'pause.set' : 'pause.lifted', by: attribute(caller), facts: { agent }, content }];
}

export function decideShadow(caller: MemberCaller, until: number): Draft[] {
  if (caller.tier !== 'executive')
    throw new Problem('forbidden', 'Only an executive may set a shadow period.');
  return [{ type: 'shadow.set', by: attribute(caller), facts: { until } }];
}
