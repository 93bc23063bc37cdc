import { hash } from 'node:crypto';
import type { Control, OpenProposal } from '@charter/authority';
import { own } from '@charter/charter';
import {
  attribute,
  byService,
  ORG,
  Problem,
  type Attribution,
  type Draft,
  type SettleRequest,
  type ToolReport,
} from '@charter/contracts';
import { DEFAULT_APPROVERS } from '@charter/permissions';
import { alreadySettled, refusalOf } from './approvals.ts';
import type { Decided } from './calls.ts';

/** The same change always has the same id, so proposing it again adds nothing. */
export function proposalId(...change: unknown[]): string {
  return `prp_${hash('sha256', JSON.stringify(change), 'hex').slice(0, 20)}`;
}

export function decideToolReport(
  control: Control,
  { workspace, integration, server, tools }: ToolReport,
): Draft[] {
  const by = byService('gateway', workspace);
  const pins = control.pins.get(server);
  const unseen = Object.entries(tools).filter(([name, { digest }]) => !pins || own(pins, name) !== digest);
  const change = {
    server,
    integration,
    tools: Object.fromEntries(unseen.map(([name, { digest }]) => [name, digest])),
  };
  // An executive chose this server by applying the charter, so what it first offers is what they connected.
  if (!pins) return [{ type: 'tools.pinned', by, facts: change }];

  const id = proposalId(change, control.versions.length);
  const drafts: Draft[] = [];
  for (const open of control.proposals.values()) {
    if (open.kind !== 'tools' || open.change.server !== server) continue;
    if (JSON.stringify(open.change) === JSON.stringify(change)) return [];
    drafts.push({ type: 'proposal.settled', by, facts: { id: open.id, state: 'withdrawn' } });
  }
  if (unseen.length === 0 || control.declined.has(id)) return drafts;

  const names = unseen
    .slice(0, 10)
    .map(([name]) => `${own(pins, name) ? 'redefined' : 'added'} ${name.slice(0, 100)}`);
  const summary = `The MCP server of ${integration} has ${names.join(', ')}${unseen.length > 10 ? ' and more' : ''}`;
  const details = { tools: unseen.map(([, { definition }]) => definition) };
  const facts = { id, kind: 'tools' as const, summary, approvers: [[...DEFAULT_APPROVERS]], change };
  return [...drafts, { type: 'proposal.made', by, facts, content: { details } }];
}

function effectsOf(proposal: OpenProposal, by: Attribution): Draft[] {
  switch (proposal.kind) {
    case 'tools':
      return [{ type: 'tools.pinned', by, causes: [proposal.id], facts: proposal.change }];
  }
}

export function decideProposal(control: Control, request: SettleRequest): Decided<string | Problem> {
  const { caller, id, approve } = request;
  const proposal = control.proposals.get(id);
  if (!proposal || ![ORG, caller.workspace].includes(proposal.workspace))
    return { drafts: [], reply: alreadySettled(id) };
  const by = attribute(caller, proposal.workspace);
  const reason = refusalOf(request, proposal.approvers);
  if (reason)
    return {
      drafts: [{ type: 'proposal.refused', by, facts: { id, reason } }],
      reply: new Problem('forbidden', reason),
    };
  const content = request.reason === undefined ? undefined : { reason: request.reason };
  const settled: Draft = {
    type: 'proposal.settled',
    by,
    content,
    facts: { id, state: approve ? 'accepted' : 'rejected' },
  };
  return { drafts: [settled, ...(approve ? effectsOf(proposal, by) : [])], reply: id };
}
