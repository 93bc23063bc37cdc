import { assess, holdsDown, initialControl, rulesOf, stageOf, underPromotions } from '@charter/authority';
import { own, type Charter } from '@charter/charter';
import type { Demoted, Promotion } from '@charter/contracts';
import {
  compileProfile,
  intersect,
  isExact,
  join,
  judge,
  matches,
  narrowestOver,
  overlaps,
  spellCommand,
  split,
  type Profile,
  type Rule,
} from '@charter/permissions';
import type { Deed } from './runs.ts';

/** What a person, or for a failure anyone, said about some calls. */
export interface Judgment {
  id: string;
  kind: 'approved' | 'rejected' | 'succeeded' | 'failed';
  at: number;
}

interface Mark extends Judgment {
  /** The first of its calls. */
  deeds: Deed[];
  /** The `permission` of each demotion rule that any of its calls matches. */
  matched: Set<string>;
}

/** One agent's record under one rule, or at stage 1 under one verb of it. */
export interface Track {
  agent: string;
  rule: Rule;
  permission: string;
  marks: Map<string, Mark>;
}

export interface Readiness {
  /** What is missing, or that nothing is. */
  readiness: string;
  /** Set once the record is enough. */
  earned?: { topic: string; edits: Promotion[]; evidence: Record<string, unknown>; causes: string[] };
}

const DEEDS_OF_MARK = 1_000;
const DEEDS_KEPT = 50_000;
const EXAMPLES = 10;
const BOUNDED = 8;
const ARGUMENTS_KEPT = 8_192;

/** The arguments that fit. A condition that reads another is in doubt, so a trial saves fewer approvals. */
function shortOf(args: Deed['args']): Deed['args'] {
  let room = ARGUMENTS_KEPT;
  const fits = (entry: [string, unknown]): boolean => {
    const { length } = JSON.stringify(entry);
    return length <= room && (room -= length) >= 0;
  };
  return Object.fromEntries(Object.entries(args).filter(fits));
}

/** Bounds the numbers, and fixes the flags, that every call had. Text is left out: it may have to be erased. */
function boundsOver(deeds: readonly Pick<Deed, 'args' | 'permission'>[]): string | undefined {
  const names = Object.keys(deeds[0]?.args ?? {}).filter((name) => /^[A-Za-z_]\w*$/.test(name));
  const bounds = names.sort().flatMap((name) => {
    const values = deeds.map(({ args }) => args[name]);
    const field = /^(in|true|false|null)$/.test(name) ? `args['${name}']` : `args.${name}`;
    if (values.every((value) => typeof value === 'boolean' && value === values[0]))
      return `${field} == ${String(values[0])}`;
    if (!values.every((value) => typeof value === 'number')) return [];
    if (deeds.every(({ permission }, at) => split(permission).includes(String(values[at])))) return [];
    const [least, most] = [Math.min(0, ...values), Math.max(...values)];
    return Number.isSafeInteger(Math.ceil(most - least)) ? `${field} >= ${least} && ${field} <= ${most}` : [];
  });
  return bounds.slice(0, BOUNDED).join(' && ') || undefined;
}

/** One workspace's records. Each call counts for the rule that decides it now, so an edit loses no history. */
export class TrackRecord {
  private readonly tracks = new Map<string, Track>();
  private readonly profiles = new Map<string, Profile>();
  private readonly owners = new Map<string, { agent: string; rule: Rule }>();
  private readonly charter: Charter;
  private readonly workspace: string;
  private readonly demotions: readonly Demoted[];
  private readonly now: number;
  private kept = 0;

  /** `charter` is as it is enforced, with its demotions. */
  constructor(charter: Charter, workspace: string, demotions: readonly Demoted[], now: number) {
    this.charter = charter;
    this.workspace = workspace;
    this.demotions = demotions.filter((one) => one.workspace === workspace);
    this.now = now;
    for (const [agent, { rules = [] }] of Object.entries(own(charter.workspaces, workspace)?.agents ?? {})) {
      this.profiles.set(agent, compileProfile(rules));
      for (const rule of rules) this.owners.set(rule.id, { agent, rule });
    }
  }

  add(judgment: Judgment, deed: Deed): void {
    // An approval counts before its call has started: nothing looks for a promotion when it does.
    if (deed.stopped && judgment.kind !== 'rejected' && judgment.kind !== 'approved') return;
    const { agent, permission, args } = deed;
    const profile = this.profiles.get(agent);
    const { rule, decision } = judge(profile ? [{ profile }] : [], { permission, args, now: this.now });
    if (rule && decision !== 'deny') this.mark(agent, rule, judgment, deed);
    // A child's failure is also that of the ancestor whose rule let it run. Its successes are its own.
    const lender = judgment.kind === 'failed' && this.owners.get(deed.rule ?? '');
    if (lender && lender.agent !== agent) this.mark(lender.agent, lender.rule, judgment, deed);
  }

  /** Every allowing rule has at least one. */
  all(): Track[] {
    const byRule = Map.groupBy(this.tracks.values(), ({ rule }) => rule);
    return [...this.owners.values()]
      .filter(({ rule }) => rule.mode !== 'deny')
      .flatMap(
        (owner) => byRule.get(owner.rule) ?? { ...owner, permission: owner.rule.pattern, marks: new Map() },
      );
  }

  demotionOf({ agent, rule }: Pick<Track, 'agent' | 'rule'>): Demoted | undefined {
    return this.demotions.findLast((one) => one.agent === agent && holdsDown(one, rule));
  }

  /** The stage that the charter's rules put a track down to. Failures that were already paid for do not count. */
  sentenceOf({ agent, rule, marks }: Track): { stage?: 1 | 2; failures: string[] } {
    const lifted = this.demotions.filter(
      (one) => one.agent === agent && overlaps(one.pattern, rule.pattern) && !this.isInForce(one),
    );
    const since = Math.max(0, ...lifted.map(({ at }) => at));
    const failures = [...marks.values()].filter(({ kind, at }) => kind === 'failed' && at > since);
    const latest = Math.max(...failures.map(({ at }) => at));
    const stages = this.charter.trust.demote.flatMap(({ permission, within, to, ...terms }) => {
      const counted = failures.filter(
        ({ at, matched }) => at > latest - within && (permission ? matched.has(permission) : rule.earned),
      );
      return counted.length >= terms.failures ? to : [];
    });
    return { stage: stages.sort()[0], failures: failures.slice(0, EXAMPLES).map(({ id }) => id) };
  }

  readinessOf(track: Track): Readiness {
    const { agent, rule, permission } = track;
    const stage = stageOf(rule);
    const demotion = this.demotionOf(track);
    if (stage === 3) return { readiness: 'At the top' };
    if (stage === 1 && rule.when && !demotion) return { readiness: 'Its condition keeps it for a person' };

    const marks = [...track.marks.values()];
    const blemishes = marks.filter(({ kind }) => kind === 'rejected' || kind === 'failed');
    const since = Math.max(demotion?.at ?? 0, ...blemishes.map(({ at }) => at));
    const isClean = (deed: Deed): boolean =>
      deed.at > since && isExact(deed.permission) && (stage === 1 || !deed.waited);
    const good = marks.filter(({ kind, deeds }) => kind === 'succeeded' && deeds.some(isClean));
    const counted = stage === 1 ? marks.filter(({ kind }) => kind === 'approved') : good;
    const clean = counted.flatMap(({ deeds }) => deeds.filter(isClean));
    const calls = [...new Map(clean.map((deed) => [deed.id, deed])).values()];

    const { approvals, runs, outcomes } = this.charter.trust.promote;
    const [needed, noun] = stage === 1 ? [approvals, 'approvals'] : [runs, 'runs'];
    const readiness = `${calls.length} of ${needed} clean ${noun}, ${good.length} of ${outcomes} good outcomes`;
    if (calls.length < needed || good.length < outcomes) return { readiness };

    const base = { op: 'promote', workspace: this.workspace, agent, from: rule.id } as const;
    let edits: Promotion[] = [{ ...base, pattern: rule.pattern, stage: stage === 1 ? 2 : 3 }];
    if (stage === 1 && !rule.when) {
      edits = narrowestOver(calls.map((deed) => deed.permission)).map((wide) => {
        const pattern = join(intersect(split(wide), split(rule.pattern))!);
        const when = boundsOver(calls.filter((deed) => matches(pattern, deed.permission)));
        return { ...base, pattern, when, stage: 2 };
      });
    }
    const runsUnasked = this.trial(agent, edits);
    const saved = stage === 1 ? calls.filter(runsUnasked).length : 0;
    if (stage === 1 && saved === 0) return { readiness: `${readiness}, but something else would still ask` };
    const evidence = {
      agent,
      stage: stage + 1,
      rules: edits.map(({ pattern, when }) => ({ allow: pattern, when })),
      [noun]: calls.length,
      outcomes: good.length,
      saved,
      earlierFaultsCovered: blemishes.filter(({ deeds }) => deeds.some(runsUnasked)).length,
    };
    const within = rulesOf(this.charter, this.workspace, agent).filter((one) =>
      overlaps(one.pattern, permission),
    );
    const topic = JSON.stringify(['promotion', permission, stage, since, within.map(({ id }) => id).sort()]);
    const causes = calls.slice(0, EXAMPLES).map(({ id }) => id!);
    return { readiness, earned: { topic, edits, evidence, causes } };
  }

  private isInForce(demotion: Demoted): boolean {
    return rulesOf(this.charter, this.workspace, demotion.agent).some((rule) => holdsDown(demotion, rule));
  }

  private trial(agent: string, edits: Promotion[]): (deed: Deed) => boolean {
    const control = { ...initialControl(), charter: underPromotions(this.charter, edits) };
    const authority = { execution: 'act', attention: 'silent', priority_effect: 'none' } as const;
    const line = [{ agent, granted: [], budget: null, spent: 0, authority }];
    return (deed) => assess(control, this.workspace, line, { ...deed, now: deed.at }).decision === 'auto';
  }

  private mark(agent: string, rule: Rule, judgment: Judgment, deed: Deed): void {
    const [integration, verb] = split(deed.permission);
    const part =
      stageOf(rule) === 1 && !rule.when && intersect(split(rule.pattern), [integration!, verb!, '*']);
    const permission = part ? join(part) : rule.pattern;
    const key = `${rule.id} ${permission}`;
    const track: Track = this.tracks.get(key) ?? { agent, rule, permission, marks: new Map() };
    this.tracks.set(key, track);
    const mark = track.marks.get(judgment.id) ?? { ...judgment, deeds: [], matched: new Set<string>() };
    track.marks.set(judgment.id, mark);
    for (const { permission: watched } of this.charter.trust.demote)
      if (watched && matches(spellCommand(watched), deed.permission)) mark.matched.add(watched);
    const hasRoom = mark.deeds.length < DEEDS_OF_MARK && this.kept < DEEDS_KEPT;
    if (!hasRoom && mark.deeds.length > 0) return;
    mark.deeds.push({ ...deed, args: judgment.kind === 'succeeded' ? {} : shortOf(deed.args) });
    this.kept++;
  }
}
