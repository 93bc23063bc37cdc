import { Bus } from '@charter/bus';
import {
  asKind,
  kindOf,
  ORG,
  verbs,
  type GraphEdge,
  type GraphNode,
  type OutputOf,
  type RequestOf,
} from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { ReadModels } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Keeper } from './keeper.ts';
import { Records } from './records.ts';
import { graphOfAction } from './rules/action-graph.ts';
import { givenBy, isMemory, withoutText } from './rules/memory-graph.ts';
import { iso } from './rules/paging.ts';

const MOST_NODES = 500;
const NAMED = /^(member|workload|service|agent):(.+)$/s;

interface Found {
  node: GraphNode;
  workspace: string;
  session?: string | null;
  /** Edges that are derived, not stored. */
  edges: GraphEdge[];
}

/** Walks the audit graph. */
@Injectable()
export class Graph implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly models: ReadModels,
    private readonly records: Records,
    private readonly keeper: Keeper,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.why, (request) => this.why(request));
  }

  private async why({ caller, input }: RequestOf<typeof verbs.why>): Promise<OutputOf<typeof verbs.why>> {
    await this.keeper.current();
    const first = await this.records.visible(caller, input.id, await this.find(input.id));
    const nodes = new Map([[input.id, first.node]]);
    const edges: GraphEdge[] = [];
    // Scopes govern what a session reads, so to one a memory is only a name.
    const isOpen = (id: string): boolean => caller.kind !== 'session' || !isMemory(id);
    let truncated: true | undefined;

    for (let frontier = [first], depth = 0; frontier.length > 0; depth++) {
      const stored = await this.models.prisma.edge.findMany({
        select: { from: true, type: true, to: true },
        where: { from: { in: frontier.map(({ node }) => node.id).filter(isOpen) } },
        orderBy: { id: 'asc' },
        take: MOST_NODES * 4,
      });
      const leaving = [...frontier.flatMap((found) => found.edges), ...stored];
      const unseen = [...new Set(leaving.map(({ to }) => to))].filter((id) => !nodes.has(id));
      const room = depth < input.depth ? MOST_NODES - nodes.size : 0;
      if (unseen.length > room) truncated = true;
      const found = await Promise.all(unseen.slice(0, room).map((id) => this.find(id, caller.workspace)));
      frontier = found
        .filter((one) => one !== undefined)
        .filter(({ workspace }) => [caller.workspace, ORG].includes(workspace));
      for (const { node } of frontier) nodes.set(node.id, node);
      edges.push(...leaving.filter(({ to }) => nodes.has(to)));
    }
    return {
      nodes: [...nodes.values()].map((node) => (isOpen(node.id) ? node : withoutText(node))),
      edges,
      truncated,
    };
  }

  /** People, agents and services are only names, so they are found only at the end of an edge, `within` a workspace. */
  private async find(id: string, within?: string): Promise<Found | undefined> {
    const [, type, label] = NAMED.exec(id) ?? [];
    if (type && label)
      return within ? { node: { id, type, label }, workspace: within, edges: [] } : undefined;

    if (['act', 'res', 'obs'].includes(kindOf(id))) {
      const row = await this.models.get('Action', asKind('act', id));
      const graph = row && graphOfAction(row);
      const node = graph?.nodes.find((one) => one.id === id);
      if (!row || !graph || !node) return undefined;
      const edges =
        id === row.id
          ? [...graph.edges, ...(await this.recalled(id, row.session, row.at))]
          : within
            ? []
            : [{ from: id, type: 'part-of', to: row.id }];
      return { node, workspace: row.workspace, session: row.session, edges };
    }

    const row = await this.models.get('Node', id);
    if (!row) return undefined;
    const entry =
      row.stream === null || row.revision === null
        ? undefined
        : await this.journal.entry(row.stream, row.revision);
    const details = { ...(JSON.parse(row.details ?? '{}') as object), ...entry?.content };
    const shown =
      'task' in details && typeof details.task === 'string' ? details.task.slice(0, 200) : row.label;
    const node = {
      id,
      type: row.type,
      label: shown,
      at: iso(row.at),
      trace: row.trace ?? undefined,
      details,
    };
    const edges = row.type === 'session' && !within ? await this.recalled(id, id, Date.now()) : [];
    return { node, workspace: row.workspace, session: row.session, edges };
  }

  private async recalled(from: string, session: string, by: number): Promise<GraphEdge[]> {
    const given = await this.models.prisma.edge.findMany(givenBy(session, by));
    return [...new Set(given.map(({ to }) => to))].map((to) => ({ from, type: 'used', to }));
  }
}
