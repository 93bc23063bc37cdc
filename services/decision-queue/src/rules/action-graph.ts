import { asKind, type GraphEdge, type GraphNode } from '@charter/contracts';
import type { Row } from '@charter/read-models';
import { charterNode, listEdges } from './graph.ts';

/** An action, its evidence and its result, with their edges. Deriving them saves storing some for every call. */
export function graphOfAction(row: Row<'Action'>): { nodes: GraphNode[]; edges: GraphEdge[] } {
  const { id, action, permission, state, session } = row;
  const observed = row.observed ? (JSON.parse(row.observed) as Record<string, string>) : undefined;
  const evidence = observed && {
    id: asKind('obs', id),
    type: 'evidence',
    label: Object.entries(observed)
      .map(([name, value]) => `${name} = ${value}`)
      .join(', '),
    details: observed,
  };
  const result = ['done', 'failed', 'unknown'].includes(state)
    ? { id: asKind('res', id), type: 'result', label: state }
    : undefined;
  const node = {
    id,
    type: 'action',
    label: `${action} on ${permission}: ${state}`,
    at: new Date(row.at).toISOString(),
    trace: row.trace ?? undefined,
    details: { action, permission, state, reason: row.reason ?? undefined, runner: row.runner ?? undefined },
  };
  const edges = listEdges(id, {
    'caused-by': asKind('tsk', session),
    'performed-by': session,
    'acts-for': row.owner,
    used: evidence?.id,
    'decided-by': row.rule ?? undefined,
    required: row.approval ?? undefined,
    'authorised-by': (row.deadline && row.grant) || undefined,
    'decided-under': charterNode(row.charter),
    produced: result?.id,
  });
  return { nodes: [node, ...[evidence ?? [], result ?? []].flat()], edges };
}
