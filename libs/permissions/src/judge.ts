import { climbs, includes, type Parts, split } from './pattern.ts';
import { byId, type Entry, entryOf, isNarrower, isOverridden, type Link } from './profile.ts';
import { cite, isLive, LOUDNESS, type Query, requireApprovers, type Rule, type Verdict } from './rule.ts';

const NONE: readonly Entry[] = [];
const UNEVALUATED = 'its condition cannot be evaluated for these arguments';

function denial(reason: string, rule?: Rule): Verdict {
  return { decision: 'deny', rule, reason, approvers: [], unless: [], limits: [], attention: 'silent' };
}

const requests = new WeakMap<Rule, Entry>();

function requestsFor(link: Link, parts: Parts, now: number): readonly Entry[] {
  if (!link.granted?.length) return NONE;
  const found: Entry[] = [];
  for (const rule of link.granted) {
    let entry = requests.get(rule);
    if (!entry) requests.set(rule, (entry = entryOf(rule)));
    if (isLive(rule, now) && includes(entry.parts, parts)) found.push(entry);
  }
  return found.sort(byId);
}

/** Gathers what each link says about one action. Each link can only add to what is asked, never take away. */
class Hearing {
  readonly verdict: Verdict = {
    decision: 'auto',
    rule: undefined,
    reason: '',
    approvers: [],
    unless: [],
    limits: [],
    attention: 'silent',
  };
  /** Why some link does not hold the permission. A `deny` further down is still the better answer. */
  lacking: string | undefined = undefined;
  private readonly parts: Parts;
  private readonly now: number;
  private readonly context: object;
  private readonly broken: Query['broken'];

  constructor(parts: Parts, { now, args, broken }: Query) {
    this.broken = broken;
    this.parts = parts;
    this.now = now;
    this.context = { args };
  }

  /** Returns a verdict only when a `deny` ends the hearing. */
  hear(link: Link, root: boolean, acting: boolean): Verdict | undefined {
    const requested = acting ? requestsFor(link, this.parts, this.now) : NONE;
    const granted = this.broken ? requested.filter(({ rule }) => !this.stalenessOf(rule)) : requested;
    const named = link.filter ? link.filter.covering(this.parts).length > 0 : root;
    let giver: Rule | undefined;
    let silence = root ? 'No rule allows this.' : undefined;

    if (link.profile) {
      const found = link.profile.covering(this.parts);
      if (found.length > 1) found.sort(byId);
      const sure: Entry[] = [];
      let unmet: string | undefined;
      for (const entry of found) {
        const { rule } = entry;
        if (!isLive(rule, this.now)) {
          if (rule.mode !== 'deny') unmet ??= `${cite(rule)} has expired`;
          continue;
        }
        const holds = entry.when ? entry.when(this.context) : true;
        if (rule.mode === 'deny') {
          if (holds === false) continue;
          return denial(`Denied by ${cite(rule)}${holds ? '' : `, as ${UNEVALUATED}`}.`, rule);
        }
        // A rule in doubt gives nothing and sets nothing aside, yet its guards apply: the stricter outcome.
        if (holds) sure.push(entry);
        else
          unmet ??= `${cite(rule)} does not apply, as ${holds === false ? 'its condition is false' : UNEVALUATED}`;
        if (holds !== false) this.guard(entry, holds);
      }
      giver = this.weigh(sure, granted, acting);
      if (!giver && sure[0]) unmet = `${cite(sure[0].rule)} is not delegatable`;
      silence = giver
        ? undefined
        : `No rule ${acting ? 'allows' : 'of a parent session passes on'} this${unmet ? `: ${unmet}` : ''}.`;
    }

    const request = granted[0]?.rule;
    if (request && (silence || !named || giver?.mode === 'approve')) {
      if (this.verdict.decision === 'auto') this.allow(request, 'the approved request for ');
    } else if (requested[0] && (silence || !named)) this.askIfStale(requested[0].rule);
    else if (silence) this.lacking ??= silence;
    else if (!named) {
      this.lacking ??= `This was not named when ${acting ? 'the' : 'a parent'} session was spawned.`;
    } else if (giver && !this.verdict.rule) this.allow(giver, '');
    return undefined;
  }

  /** Lets the narrowest matches decide, and returns one that gives the permission. */
  private weigh(sure: readonly Entry[], granted: readonly Entry[], acting: boolean): Rule | undefined {
    // What is not delegatable gives a child nothing, so it cannot lift a wider `approve` for one either.
    const giving = acting ? sure : sure.filter(({ rule }) => rule.delegatable);
    let giver: Rule | undefined;
    for (const entry of sure) {
      if (sure.length > 1 && giving.some((other) => isNarrower(other, entry))) continue;
      const { rule } = entry;
      if (acting || rule.delegatable) giver = giver?.mode === 'approve' ? giver : rule;
      if (rule.mode === 'approve' && !granted.some(({ parts }) => isOverridden(entry, parts))) {
        this.ask(rule, `${cite(rule)} needs approval.`);
      }
    }
    return giver;
  }

  private guard({ rule, when, sum }: Entry, holds: true | undefined): void {
    const { verdict } = this;
    if (when && rule.mode === 'approve') {
      this.ask(rule, `${cite(rule)} needs approval${holds ? ` when ${rule.when}` : `, as ${UNEVALUATED}`}.`);
    }
    this.askIfStale(rule);
    if (rule.attention && LOUDNESS[rule.attention] > LOUDNESS[verdict.attention]) {
      verdict.attention = rule.attention;
    }
    if (rule.unless !== undefined && !verdict.unless.some(({ id }) => id === rule.id))
      verdict.unless.push(rule);

    const { limit } = rule;
    if (!limit) return;
    const amount = sum ? sum(this.context) : 1;
    if (typeof amount !== 'number' || !Number.isFinite(amount) || amount < 0) {
      this.ask(
        rule,
        `${cite(rule)} needs approval, as its limit cannot count ${limit.sum} for these arguments.`,
      );
      return;
    }
    const same = verdict.limits.find((counted) => counted.limit.id === limit.id);
    if (!same) verdict.limits.push({ rule, limit, amount });
    else if (limit.max < same.limit.max) Object.assign(same, { rule, limit });
  }

  private stalenessOf({ assumes }: Rule): string | undefined {
    return assumes?.find((id) => this.broken?.has(id));
  }

  private askIfStale(rule: Rule): void {
    const id = this.stalenessOf(rule);
    if (id) this.ask(rule, `The grant of ${cite(rule)} is stale: it rests on ${id}, which has been broken.`);
  }

  private allow(rule: Rule, kind: string): void {
    this.verdict.rule = rule;
    this.verdict.reason = `Allowed by ${kind}${cite(rule)}.`;
  }

  private ask(rule: Rule, reason: string): void {
    const { verdict } = this;
    requireApprovers(verdict.approvers, rule.approvers);
    if (verdict.decision === 'approve') return;
    verdict.decision = 'approve';
    verdict.rule = rule;
    verdict.reason = reason;
  }
}

/** Decides one action for the last session of a chain. */
export function judge(chain: readonly Link[], query: Query): Verdict {
  const parts = split(query.permission);
  if (climbs(parts)) return denial('No rule allows a path with "." or ".." in it.');
  if (chain.length === 0) return denial('No rule allows this.');
  const hearing = new Hearing(parts, query);
  for (let index = 0; index < chain.length; index++) {
    const denied = hearing.hear(chain[index]!, index === 0, index === chain.length - 1);
    if (denied) return denied;
  }
  return hearing.lacking === undefined ? hearing.verdict : denial(hearing.lacking);
}

/** Whether a `deny` anywhere in the chain matches. Without `args`, a condition that reads one denies. */
export function forbids(
  chain: readonly Link[],
  permission: string,
  now: number,
  args?: Query['args'],
): boolean {
  const parts = split(permission);
  const denies = ({ rule, when }: Entry): boolean =>
    rule.mode === 'deny' && isLive(rule, now) && when?.({ args }) !== false;
  return climbs(parts) || chain.some(({ profile }) => profile?.covering(parts).some(denies));
}
