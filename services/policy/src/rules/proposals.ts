import { hash } from 'node:crypto';
import type { Control } from '@charter/authority';
import { own } from '@charter/charter';
import { byService, type Draft, type ToolReport } from '@charter/contracts';
import { DEFAULT_APPROVERS } from '@charter/permissions';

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
