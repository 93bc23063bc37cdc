import { isDeepStrictEqual } from 'node:util';
import { isInPlace, promotedRule, rulesOf } from '@charter/authority';
import { addRule, mapTable, notEditable, setInRule, type Charter, type Files } from '@charter/charter';
import { Problem, type Promotion } from '@charter/contracts';
import { covers, type Rule } from '@charter/permissions';
import { checkFolder } from '../checked-folder.ts';

const FILE = 'charter.yaml';

function isFrom({ pattern, earned }: Promotion, rule: Rule): boolean {
  return rule.earned === earned && rule.pattern === pattern && rule.mode === 'auto';
}

export function hasPromotion(files: Files, promotion: Promotion): boolean {
  const { workspace, agent } = promotion;
  return rulesOf(checkFolder({ files }).charter, workspace, agent).some((rule) => isFrom(promotion, rule));
}

function ruleIds({ workspaces }: Charter, kept: (rule: Rule) => boolean): unknown {
  return mapTable(workspaces, ({ agents }) =>
    mapTable(agents, ({ rules }) => rules?.filter(kept).map(({ id }) => id)),
  );
}

/** Writes a promotion into charter.yaml. Nothing if it is there already, or if its rule has changed. */
export function withPromotion(files: Files, promotion: Promotion): Files | undefined {
  const { workspace, agent, pattern, when, earned = '' } = promotion;
  const before = checkFolder({ files }).charter;
  const allows = rulesOf(before, workspace, agent).filter(({ mode }) => mode !== 'deny');
  const from = allows.find(({ id }) => id === promotion.from);
  if (!from || allows.some((rule) => isFrom(promotion, rule))) return undefined;
  if (!covers(from.pattern, pattern))
    throw new Problem('invalid', `A promotion of ${from.pattern} cannot reach ${pattern}.`);

  const place = { workspace, agent, nth: allows.indexOf(from) };
  const raised = { mode: 'auto', attention: promotedRule(promotion, from).attention!, earned };
  const inPlace = isInPlace(promotion, from);
  const text = inPlace
    ? Object.entries(raised).reduce(
        (sofar, [key, value]) => setInRule(sofar, place, key, value),
        files[FILE]!,
      )
    : addRule(files[FILE]!, place, { allow: pattern, when, ...raised }, [
        'approvers',
        'quorum',
        'channel',
        'expires',
      ]);

  // The text is read back, since an anchor could carry the change to another agent.
  const edited = { ...files, [FILE]: text };
  const after = checkFolder({ files: edited }).charter;
  const written = rulesOf(after, workspace, agent).find((rule) => isFrom(promotion, rule));
  const others = ruleIds(before, (rule) => !inPlace || rule !== from);
  if (
    written &&
    isDeepStrictEqual(
      others,
      ruleIds(after, (rule) => rule !== written),
    )
  )
    return edited;
  throw notEditable(agent);
}
