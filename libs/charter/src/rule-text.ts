import { Problem } from '@charter/contracts';
import { isMap, isNode, isScalar, isSeq, parseDocument, type Node, type YAMLMap, type YAMLSeq } from 'yaml';

/** The nth `allow` in an agent's permissions, counted from 0. */
export interface RulePlace {
  workspace: string;
  agent: string;
  nth: number;
}

type Fields = Record<string, unknown>;

export function notEditable(agent: string): Problem {
  return new Problem(
    'conflict',
    `The permissions of ${agent} are shared through a YAML anchor, or repeat a rule, so Charter cannot change them for that agent alone. Edit charter.yaml and apply it.`,
  );
}

function locate(text: string, place: RulePlace): { list: YAMLSeq; rule: YAMLMap; written: Fields } {
  const document = parseDocument(text);
  const path = ['agents', place.agent, 'permissions'];
  const list = document.getIn(['workspaces', place.workspace, ...path]) ?? document.getIn(path);
  if (!isSeq(list)) throw notEditable(place.agent);
  const written = list.toJS(document) as Fields[];
  const index = [...written.keys()].filter((at) => written[at]?.allow !== undefined)[place.nth];
  const rule = list.items[index ?? -1];
  if (!isMap(rule)) throw notEditable(place.agent);
  return { list, rule, written: written[index!]! };
}

function spelt(value: unknown): string {
  const isWord = typeof value === 'string' && /^(auto|inform|silent|interrupt|prp_\w+)$/.test(value);
  return isWord ? value : JSON.stringify(value);
}

/** Puts a line below the one on which `after` ends, lined up with `under`. */
function withLine(text: string, after: Node, under: Node, line: string): string {
  const start = under.range![0];
  const indent = ' '.repeat(start - text.lastIndexOf('\n', start) - 1);
  const last = text.slice(0, after.range![1]).trimEnd().length;
  const end = last + text.slice(last).search(/\r?\n|$/);
  return `${text.slice(0, end)}${text.includes('\r\n') ? '\r\n' : '\n'}${indent}${line}${text.slice(end)}`;
}

function spliced(text: string, from: number, to: number, inserted: string): string {
  return text.slice(0, from) + inserted + text.slice(to);
}

/** Adds a rule below another, with those of its keys that are `inherited`. Every other byte stays. */
export function addRule(text: string, place: RulePlace, fields: Fields, inherited: string[]): string {
  const { list, rule, written } = locate(text, place);
  const all = [...Object.entries(fields), ...inherited.map((key) => [key, written[key]] as const)];
  const entries = all.filter(([, value]) => value !== undefined);
  const end = rule.range![1];
  if (list.flow) return spliced(text, end, end, `, ${JSON.stringify(Object.fromEntries(entries))}`);
  const pairs = entries.map(([key, value]) => `${key}: ${spelt(value)}`);
  return withLine(text, rule, list, `- { ${pairs.join(', ')} }`);
}

/** Sets one key of a rule. Every other byte stays. */
export function setInRule(text: string, place: RulePlace, key: string, value: string): string {
  const { rule } = locate(text, place);
  const allow = rule.items.find((pair) => isScalar(pair.key) && pair.key.value === 'allow');
  if (!isScalar(allow?.key) || !isNode(allow.value)) throw notEditable(place.agent);
  const write = allow.key.type === 'QUOTE_DOUBLE' ? JSON.stringify : undefined;
  const [name, setting] = write ? [write(key), write(value)] : [key, spelt(value)];
  const old: unknown = rule.get(key, true);
  if (isNode(old)) return spliced(text, old.range![0], old.range![1], setting);
  if (!rule.flow) return withLine(text, rule, rule, `${name}: ${setting}`);
  const end = ((rule.items.at(-1)!.value ?? allow.value) as Node).range![1];
  return spliced(text, end, end, `, ${name}: ${setting}`);
}
