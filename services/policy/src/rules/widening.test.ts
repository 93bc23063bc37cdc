import {
  assess,
  evolveControl,
  evolveTree,
  initialControl,
  initialTree,
  lineage,
  rulesOf,
} from '@charter/authority';
import { digestOf } from '@charter/constitution';
import { asKind, attribute, definitionOf, Problem } from '@charter/contracts';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { checkFolder } from '../checked-folder.ts';
import { applied, decideApply } from './administration.ts';
import { decideRequest, decideSettlement } from './approvals.ts';
import { decideCall } from './calls.ts';
import { decideEnrolment } from './experiments.ts';
import { decideProposal, decidePropose } from './review.ts';
import { decideSpawn } from './sessions.ts';
import { decideDistrust } from './trust.ts';

const workspace = 'default';
const AGENTS = ['clerk', 'reviewer', 'free'];
const PATTERNS = ['crm:pay:*', 'crm:pay:ann', 'crm:pay:bob'];
const PROBES = ['ann', 'bob', 'cy'].flatMap((to) => [1, 70, 500].map((amount) => ({ to, amount })));
const RANK = { deny: 0, approve: 1, auto: 2 };
const louis = {
  ...{ kind: 'member', name: 'louis', tier: 'executive', roles: ['member:louis', 'tier:executive'] },
  ...{ workspace, workspaces: [workspace], administers: true },
};

function folderOf(clerk, reviewer, effect) {
  const pay = { request: 'POST /{to}', permission: 'pay:{to}' };
  const charter = {
    org: 'acme',
    members: { louis: { tier: 'executive' } },
    integrations: { crm: { kind: 'http', url: 'http://127.0.0.1', actions: { pay } } },
    agents: { clerk: { permissions: clerk }, reviewer: { tier: 'manager', permissions: reviewer }, free: {} },
  };
  const heuristics = `- **Large.** When it is large, always look, because it costs.\n  - match: \`has(args.amount) && args.amount > 50\`\n  - effect: ${effect}\n`;
  return checkFolder({ files: { 'charter.yaml': JSON.stringify(charter), 'HEURISTICS.md': heuristics } });
}

const OPEN = folderOf([{ allow: 'crm:*:*', mode: 'auto' }], [], 'challenge');
const callOf = (to) => ({ action: 'crm:pay', permission: `crm:pay:${to}`, effect: true, price: 0 });

/** Policy's real deciders, with the shell's part done in memory. */
class World {
  control = initialControl();
  files;
  sessions = [] as { id: string; agent: string; tree }[];
  serial = 0;
  recorded = new Set<string>();

  constructor(folder) {
    this.record([applied(this.control, attribute(louis), folder)]);
    for (const agent of ['clerk', 'reviewer']) this.spawn(initialTree(), louis, `ses_${agent}`, agent);
  }

  record(drafts, tree?) {
    for (const draft of drafts) {
      const event = { ...draft, ...draft.by, at: 0, revision: this.control.revision + 1 };
      this.recorded.add(draft.type);
      if (tree) evolveTree(tree, event);
      else this.control = evolveControl(this.control, event);
      if (draft.type === 'charter.applied') this.files = draft.facts.files;
    }
  }

  spawn(tree, caller, id, agent, permissions?) {
    const terms = { id, agent, permissions, tokenHash: 'h', task: '' };
    this.record([decideSpawn(tree, this.control, { by: attribute(caller), caller }, terms, 0)], tree);
    this.sessions.push({ id, agent, tree });
  }

  decisions({ id, tree }, line = lineage(tree, id)) {
    return PROBES.map(
      (args) => RANK[assess(this.control, workspace, line, { ...callOf(args.to), args, now: 0 }).decision],
    );
  }

  /** `person` stands in for the session, where someone decides. */
  step({ kind, who, pick, agent, pattern, probe, effect, priority }, person?) {
    const { id: session, agent: own, tree } = this.sessions[who % this.sessions.length]!;
    const caller = person ?? { kind: 'session', session, agent: own, owner: 'member:louis', workspace };
    const { control, files } = this;
    const [desk, next] = [
      { control, files, check: checkFolder, now: 0 },
      (type) => `${type}_r_${this.serial++}`,
    ];
    const setting = { tree, control, now: 0, signing: { keyId: 'k', sign: (statement) => ({ statement }) } };
    const choose = (all) => all[pick % all.length];
    const propose = (request) =>
      this.record(
        decidePropose(desk, { workspace, summary: '', topic: next('t'), details: {}, ...request }).drafts,
      );
    const edit = (one) => propose({ kind: 'charter', change: { edits: [one] } });
    const heuristic = choose(control.charter.constitution.heuristics);
    const target = heuristic && { id: heuristic.id, was: digestOf(heuristic) };
    const rule = choose(rulesOf(control.charter, workspace, agent));
    const lesson = {
      text: 'When in doubt, always ask, because it helps.',
      match: 'has(args.amount) && args.amount > 9',
      effect,
      priority,
    };

    switch (kind) {
      case 'spawn':
        return this.spawn(tree, caller, next('ses'), agent, [pattern]);
      case 'call': {
        const definition = definitionOf(control.charter.workspaces[workspace].integrations.crm.digest, '');
        const call = { ...callOf(probe.to), id: next('act'), session, definition };
        const request = { call, args: probe, timeout: 1 };
        const [root] = lineage(tree, session);
        const candidate = { workspace, root: root.id, rootAgent: root.agent, agent: own };
        this.record(decideEnrolment(control, candidate, request, 0, true));
        const known = { agent: own, repeat: () => ({}) };
        return this.record(decideCall({ ...setting, control: this.control }, request, known).drafts, tree);
      }
      case 'request': {
        const request = { id: next('req'), session, agent: own, permission: pattern, reason: '' };
        return this.record(decideRequest(setting, request).drafts, tree);
      }
      case 'approve': {
        const id = asKind('apr', choose([...tree.requests.keys(), ...tree.actions.keys()]) ?? 'act_r_none');
        return this.record(decideSettlement(setting, { caller, id, approve: true }, probe).drafts, tree);
      }
      case 'accept':
        for (const id of control.proposals.keys()) {
          const now = { ...desk, control: this.control, files: this.files };
          this.record(decideProposal(now, { caller, id, approve: true }, lineage(tree, session)).drafts);
        }
        return;
      case 'apply':
        return this.record(decideApply(control, caller, OPEN, 0));
      // What agents do can lead the post-mortem service to send any of these.
      case 'add':
        return edit({ op: 'add', heuristic: lesson });
      case 'replace':
        return target && edit({ op: 'replace', ...target, heuristic: lesson });
      case 'remove':
        return target && edit({ op: 'remove', ...target });
      case 'promote':
        return rule && edit({ op: 'promote', workspace, agent, from: rule.id, pattern, stage: 2 });
      case 'experiment': {
        const change = { heuristic: target?.id, was: target?.was, sample: 4, lasts: 1e6, harm: 1 };
        return propose({ kind: 'experiment', change });
      }
      case 'fail':
        return this.record(
          decideDistrust(control, { workspace, agent, rule: rule?.id, stage: 1, failures: [] }),
        );
    }
  }

  /** Whether the step let any session do more than before, or a new one more than its parent. */
  widens(step, person?) {
    const before = this.sessions.map((session) => this.decisions(session));
    try {
      this.step(step, person);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
    }
    return this.sessions.some((session, at) => {
      const ceiling = before[at] ?? this.decisions(session, lineage(session.tree, session.id).slice(0, -1));
      return this.decisions(session).some((rank, probe) => rank > ceiling[probe]);
    });
  }
}

const rules = fc.uniqueArray(
  fc.oneof(
    { weight: 1, arbitrary: fc.record({ deny: fc.constantFrom(...PATTERNS.slice(1)) }) },
    {
      weight: 6,
      arbitrary: fc.record({
        allow: fc.constantFrom(...PATTERNS),
        mode: fc.constantFrom('auto', 'approve'),
        delegatable: fc.constantFrom(true, true, false),
        when: fc.constantFrom(undefined, undefined, 'args.amount < 100'),
      }),
    },
  ),
  { minLength: 1, maxLength: 4, selector: (rule) => JSON.stringify(rule) },
);
const effects = fc.constantFrom('challenge', 'approve', 'deny');
const stepsOf = (...kinds: string[]) =>
  fc.record({
    kind: fc.constantFrom(...kinds),
    who: fc.nat(7),
    pick: fc.nat(7),
    agent: fc.constantFrom(...AGENTS),
    pattern: fc.constantFrom(...PATTERNS),
    probe: fc.constantFrom(...PROBES),
    effect: effects,
    priority: fc.constantFrom(undefined, 5),
  });
const steps = fc.array(
  stepsOf(
    ...['spawn', 'spawn', 'call', 'request', 'approve', 'accept', 'accept', 'apply'],
    ...['add', 'replace', 'remove', 'promote', 'experiment', 'fail'],
  ),
  { minLength: 20, maxLength: 40 },
);

test('guarantee 9: no sequence of agent actions widens any authority', () => {
  const seen = new Set<string>();
  let agentsAmended = 0;
  fc.assert(
    fc.property(rules, rules, effects, steps, (clerk, reviewer, effect, sequence) => {
      const world = new World(folderOf(clerk, reviewer, effect));
      for (const step of sequence) expect([step, world.widens(step)]).toEqual([step, false]);
      for (const type of world.recorded) seen.add(type);
      agentsAmended += world.control.versions.length - 1;
    }),
    { seed: 8, numRuns: 100 },
  );
  expect(agentsAmended).toBeGreaterThan(10);
  expect([...seen]).toEqual(
    expect.arrayContaining(['permission.requested', 'approval.refused', 'proposal.refused', 'trust.demoted']),
  );
  for (const type of ['approval.granted', 'experiment.started', 'experiment.enrolled'])
    expect(seen).not.toContain(type);
});

test.each([
  ['request', 'approve'],
  ['promote', 'accept'],
  ['remove', 'accept'],
  ['experiment', 'accept'],
])('a %s that an agent cannot carry through does widen once a person approves', (kind, settle) => {
  const world = new World(folderOf([{ allow: 'crm:pay:*' }], [], 'deny'));
  const step = { who: 0, pick: 0, agent: 'clerk', pattern: 'crm:pay:ann', probe: PROBES[2] };
  const byAgents = [{ kind }, { kind: settle }, { kind: settle, who: 1 }];
  expect(byAgents.some((one) => world.widens({ ...step, ...one }))).toBe(false);
  expect(world.widens({ ...step, kind: settle }, louis) || world.widens({ ...step, kind: 'call' })).toBe(
    true,
  );
});
