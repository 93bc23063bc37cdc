import { own, type Charter, type Integration } from '@charter/charter';
import { normalisePattern } from '@charter/connectors/definitions';
import { integrationOf } from '@charter/contracts';
import { compileFilter, compileProfile, spellCommand, type Link } from '@charter/permissions';
import { pauseKey, type Control } from './control.ts';
import { agentOf, isTrigger, maySpawn, triggerOf } from './standing.ts';
import { rootFacts, type Session, type Tree } from './tree.ts';

function once<Source extends object, Result>(
  compile: (source: Source) => Result,
): (source?: Source) => Result | undefined {
  const compiled = new WeakMap<Source, Result>();
  return (source) => {
    if (!source) return undefined;
    if (!compiled.has(source)) compiled.set(source, compile(source));
    return compiled.get(source);
  };
}

const profileOf = once(compileProfile);
const filterOf = once(compileFilter);

type Holder = Pick<Session, 'agent' | 'permissions'> & Partial<Pick<Session, 'granted'>>;

/** What each session of a lineage holds under the current charter. */
export function chainOf(control: Control, workspace: string, line: readonly Holder[]): Link[] {
  return line.map(({ agent, permissions, granted }) => ({
    profile: profileOf(agentOf(control, workspace, agent)?.rules),
    filter: filterOf(permissions),
    granted,
  }));
}

/** Why a lineage has lost its authority for good, whether or not its stream says so yet. */
export function lapseOf(control: Control, tree: Tree, line: readonly Session[]): string | undefined {
  const { workspace, owner, startedWith, trigger, control: startedUnder } = rootFacts(tree);
  const [root] = line;
  if (!root || line.some(({ state }) => state === 'ended')) return 'it was ended';
  if (control.restored && control.restored.revision > startedUnder)
    return 'Charter was restored from a backup';
  if (trigger && triggerOf(control, workspace, trigger.name)?.terms !== trigger.terms)
    return `the charter changed the terms of the trigger ${trigger.name}`;
  if ((control.since.get(owner) ?? Infinity) > startedUnder && !isTrigger(owner))
    return `${owner} was removed`;
  if (startedWith && !control.tokenIds.has(startedWith)) return 'the token that started it was revoked';
  const gone = line.find(({ agent }) => !agentOf(control, workspace, agent));
  if (gone) return `the charter no longer has the agent ${gone.agent}`;
  if (!maySpawn(control, owner, workspace, root.agent) && !isTrigger(owner))
    return `${owner} may no longer spawn ${root.agent}`;
  return undefined;
}

/** Pausing an agent also stops whatever it has spawned. */
export function pauseOf(control: Control, workspace: string, line: readonly Holder[]): string | undefined {
  if (control.paused.size === 0) return undefined;
  if (control.paused.has(pauseKey(workspace))) return `The workspace ${workspace} is paused.`;
  const paused = line.find(({ agent }) => control.paused.has(pauseKey(workspace, agent)));
  return paused && `The agent ${paused.agent} is paused.`;
}

/** A permission or pattern that someone typed, spelt as its integration spells those that it asks for. */
export function spell(control: Control, workspace: string, text: string): string {
  const integration = integrationIn(control.charter, workspace, integrationOf(text));
  return integration ? normalisePattern(integration.config, text) : spellCommand(text);
}

export function integrationIn(charter: Charter, workspace: string, name: string): Integration | undefined {
  const integrations = own(charter.workspaces, workspace)?.integrations;
  return integrations && own(integrations, name);
}
