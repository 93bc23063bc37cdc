import { Bus } from '@charter/bus';
import {
  asKind,
  kindOf,
  ORG,
  Problem,
  rootOf,
  verbs,
  type Caller,
  type GraphEdge,
  type GraphNode,
  type OutputOf,
  type RequestOf,
} from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { ReadModels } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Keeper } from './keeper.ts';
import { Neighbours, type Direction } from './neighbours.ts';
import { Records } from './records.ts';
import { graphOfAction } from './rules/action-graph.ts';
import { givenBy, isMemory, withoutText } from './rules/memory-graph.ts';
import { iso } from './rules/paging.ts';

const MOST_NODES = 500;
const NAMED = /^(member|workload|service|agent|trigger|source):(.+)$/s;

interface Found {
  node: GraphNode;
  workspace: string;
  session?: string | null;
  /** Edges that are derived, not stored. */
  edges: GraphEdge[];
}

/** Work and reasoning join sessions that are otherwise strangers, and a session's walk stays in its own tree. */
function isInReach(caller: Caller, { node, workspace, session }: Found): boolean {
  if (workspace !== caller.workspace && workspace !== ORG) return false;
  return (
    caller.kind !== 'session' || !session || isMemory(node.id) || rootOf(session) === rootOf(caller.session)
  );
}

/** Written for people, these can quote any session of the workspace. */
const FOR_PEOPLE = ['post-mortem', 'proposal', 'amendment', 'ruling'];

function shownTo(caller: Caller, { node, session }: Found): GraphNode {
  if (caller.kind !== 'session') return node;
  if (isMemory(node.id)) return withoutText(node);
  return !session && FOR_PEOPLE.includes(node.type) ? { ...node, details: undefined } : node;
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
    private readonly neighbours: Neighbours,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.why, (request) => this.walk('why', request));
    this.bus.handle(verbs.impact, (request) => this.walk('impact', request));
  }

  /** Refuses, by its id, a cited record that does not exist or that the caller may not see. */
  async checkCited(caller: Caller, ids: readonly string[], type?: string): Promise<void> {
    await this.keeper.settled();
    for (const id of ids) {
      const { node } = await this.records.visible(caller, id, await this.find(id));
      if (type && node.type !== type) throw new Problem('invalid', `${id} is no ${type}.`);
    }
  }

  labelled(ids: readonly string[]): Promise<{ id: string; label: string }[]> {
    return Promise.all(ids.map(async (id) => ({ id, label: (await this.find(id))?.node.label ?? id })));
  }

  private async walk(
    direction: Direction,
    { caller, input }: RequestOf<typeof verbs.why>,
  ): Promise<OutputOf<typeof verbs.why>> {
    await this.keeper.settled();
    const first = await this.records.visible(caller, input.id, await this.find(input.id));
    const nodes = new Map([[input.id, first]]);
    const edges: GraphEdge[] = [];
    const page = await this.neighbours.of(direction, input.id, input.limit, input.cursor);
    // Scopes govern what a session reads, so to one a memory is only a name.
    const isOpen = (id: string): boolean => caller.kind !== 'session' || !isMemory(id);
    let truncated: true | undefined;

    for (let frontier = [first], depth = 0; frontier.length > 0; depth++) {
      const ids = frontier.map(({ node }) => node.id);
      const near = depth === 0 ? [page] : await this.neighbours.ofEach(direction, ids, input.limit);
      const derives = direction === 'why' && (depth > 0 || input.cursor === undefined);
      const reached = frontier.flatMap(({ node, edges: derived }, index) => {
        if (!isOpen(node.id)) return [];
        const { edges: stored, next } = near[index]!;
        if (next) node.more = true;
        return [...(derives ? derived : []), ...stored].map((edge) => ({
          edge,
          id: edge.from === node.id ? edge.to : edge.from,
        }));
      });
      const unseen = [...new Set(reached.map(({ id }) => id))].filter((id) => !nodes.has(id));
      const room = depth < input.depth ? MOST_NODES - nodes.size : 0;
      if (unseen.length > room) truncated = true;
      const found = await Promise.all(unseen.slice(0, room).map((id) => this.find(id, caller.workspace)));
      frontier = found.filter((one) => one !== undefined).filter((one) => isInReach(caller, one));
      for (const one of frontier) nodes.set(one.node.id, one);
      edges.push(...reached.filter(({ id }) => nodes.has(id)).map(({ edge }) => edge));
    }
    const shown = [...nodes.values()].map((one) => shownTo(caller, one));
    return { nodes: shown, edges, truncated, next: isOpen(input.id) ? page.next : undefined };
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
    const { task, statement } = details as Record<string, unknown>;
    // A grant's statement is the JSON that was signed, and no sentence.
    const said = row.type === 'grant' ? undefined : (task ?? statement);
    const shown = typeof said === 'string' ? said.slice(0, 200) : row.label;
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
