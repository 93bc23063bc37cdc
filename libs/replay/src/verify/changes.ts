import { agentOf, standingOf, versionOf, type Control } from '@charter/authority';
import { own } from '@charter/charter';
import { mayDecide, type Event } from '@charter/contracts';
import { insist } from '@charter/proofs';

function memberIn(actor: string): string | undefined {
  return /^member:(.+)$/s.exec(actor)?.[1];
}

function mayApply(control: Control, actor: string): boolean {
  const [member, workload] = [memberIn(actor), /^workload:(.+)$/s.exec(actor)?.[1]];
  if (member !== undefined) return standingOf(control, member)?.tier === 'executive';
  return workload !== undefined && own(control.charter.workloads, workload)?.apply === true;
}

/** A session is known here only by its id, so it is enough that some agent of the workspace is a manager. */
function mayAccept(control: Control, { facts, actor, workspace }: Event<'proposal.settled'>): boolean {
  const proposal = control.proposals.get(facts.id);
  if (!proposal) return false;
  const member = memberIn(actor);
  const places = Object.keys(control.charter.workspaces);
  if (member !== undefined) {
    return (places.includes(workspace) ? [workspace] : places).some((place) => {
      const standing = standingOf(control, member, place);
      return standing && mayDecide({ kind: 'member', ...standing }, proposal.approvers);
    });
  }
  const agents = Object.keys(own(control.charter.workspaces, workspace)?.agents ?? {});
  return (
    agents.some((agent) => agentOf(control, workspace, agent)?.tier === 'manager') &&
    proposal.kind === 'charter' &&
    proposal.change.edits.every((edit) => edit.op === 'add' && edit.heuristic.effect)
  );
}

/**
 * Checks who changed the charter, or suspended a heuristic. `control` is as it stood before the event, and `last`
 * is the control event before it: an acceptance is recorded together with what it brings about.
 */
export function checkChange(control: Control, event: Event, last: Event | undefined): void {
  const wasAccepted =
    last?.type === 'proposal.settled' &&
    last.facts.state === 'accepted' &&
    event.causes?.includes(last.facts.id);
  switch (event.type) {
    case 'charter.applied':
      return insist(
        versionOf(control) === 0 || wasAccepted || mayApply(control, event.actor),
        `${event.actor} had no right to change the charter.`,
      );
    case 'experiment.started':
      return insist(wasAccepted, 'Nobody had accepted the experiment.');
    case 'proposal.settled':
      return insist(
        event.facts.state !== 'accepted' || mayAccept(control, event),
        `${event.actor} had no right to accept ${event.facts.id}.`,
      );
  }
}
