import { includes, join, type Parts, split } from './pattern.ts';
import { byId, type Entry, entryOf, isNarrower, isOverridden, type Link } from './profile.ts';
import { regions } from './reach.ts';
import { type Decision, isLive, type Rule } from './rule.ts';

export interface Held {
  pattern: string;
  mode: Decision;
  delegatable: boolean;
  rule: Rule;
}

const EVERYTHING = split('*');

/** What one link's unconditional rules say of a whole region. Nothing, if it has no profile. */
function baseline(link: Link, region: Parts, now: number, acting: boolean): Decision | undefined {
  if (!link.profile) return undefined;
  const plain = link.profile.covering(region).filter(({ rule, when }) => !when && isLive(rule, now));
  const giving = plain.filter(({ rule }) => acting || rule.delegatable);
  const requests = (acting ? requestsOf(link, now) : []).filter(({ parts }) => includes(parts, region));
  if (giving.length + requests.length === 0) return 'deny';
  const asks = (entry: Entry): boolean =>
    entry.rule.mode === 'approve' &&
    !giving.some((other) => isNarrower(other, entry)) &&
    !requests.some(({ parts }) => isOverridden(entry, parts));
  return plain.some(asks) ? 'approve' : 'auto';
}

function requestsOf({ granted = [] }: Link, now: number): Entry[] {
  return granted.filter((rule) => isLive(rule, now)).map(entryOf);
}

/** The chain's rules, each cut down to what its last session really holds, sorted by pattern. For display. */
export function held(chain: readonly Link[], now: number): Held[] {
  const lines = new Map<string, Held>();
  const show = (line: Held): void => {
    const { when, unless, limit } = line.rule;
    const key = JSON.stringify([line.pattern, line.mode, when, unless, limit?.id]);
    const earlier = lines.get(key);
    if (!earlier || (line.delegatable && !earlier.delegatable)) lines.set(key, line);
  };
  const last = chain.length - 1;

  for (const [index, link] of chain.entries()) {
    const acting = index === last;
    const rules =
      link.profile
        ?.overlapping(EVERYTHING)
        .filter(({ rule }) => isLive(rule, now))
        .sort(byId) ?? [];
    for (const { rule, parts, when } of acting ? [...rules, ...requestsOf(link, now)] : rules) {
      if (rule.mode === 'deny') {
        show({ pattern: rule.pattern, mode: 'deny', delegatable: false, rule });
        continue;
      }
      if (!acting && !rule.delegatable && rule.mode === 'auto') continue;
      for (const region of regions(chain, parts, now, false)) {
        const says = chain.map((other, at) => baseline(other, region, now, at === last));
        // Another link holds this only under a condition, and that rule's own line says so.
        if (!when && rule.mode === 'auto' && says.includes('deny')) continue;
        const asked = says.some((said, at) => said === 'approve' && (!when || at !== index));
        const mode = asked || (when && rule.mode === 'approve') ? 'approve' : 'auto';
        if (mode === 'auto' && rule.mode === 'approve' && !says.includes('deny')) continue;
        const delegatable =
          rule.delegatable && regions(chain, region, now, true).some((passed) => includes(passed, region));
        show({ pattern: join(region), mode: rule.mode === 'approve' ? 'approve' : mode, delegatable, rule });
      }
    }
  }
  return [...lines].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, line]) => line);
}
