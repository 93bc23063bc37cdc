import { EXIT, Failure } from '../exit.ts';
import { branchesOf, jsonIn, numberIn, typesOf, type Schema } from '../verbs/values.ts';

/** `true` stands for an option given without a value. */
type Word = string | true;

const OPTION = /^--([\p{L}_$][^\s=]*)(?:=(.*))?$/su;

function misuse(message: string): never {
  throw new Failure(message, EXIT.usage);
}

function pairsIn(words: readonly string[]): [string, Word][] {
  const pairs: [string, Word][] = [];
  for (let at = 0; at < words.length; at++) {
    const [, name, attached] = OPTION.exec(words[at]!) ?? [];
    if (!name) misuse(`"${words[at]}" follows no --NAME. Put quotes around a value that holds spaces.`);
    const next = words[at + 1];
    const takesNext = attached === undefined && next !== undefined && !OPTION.test(next);
    pairs.push([name, attached ?? (takesNext ? words[++at]! : true)]);
  }
  return pairs;
}

/** With no schema to go by: `007`, `1e5` and ids too long for a double stay text. */
function guess(text: string): unknown {
  if (/^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) && text !== '-0') return numberIn(text) ?? text;
  if (!/^([[{]|(true|false|null)$)/.test(text)) return text;
  return text === 'null' ? null : (jsonIn(text) ?? text);
}

/** What does not fit stays as typed, so that the server's validation can name it. */
function valueOf(name: string, word: Word, schema: Schema, root: Schema): unknown {
  const types = typesOf(schema, root);
  if (word === true) {
    if (types.length === 0 || types.includes('boolean')) return true;
    misuse(`--${name} needs a value. Write --${name}=VALUE if the value itself starts with --.`);
  }
  if (types.length === 0) return guess(word);
  if (types.includes('string')) {
    // Where both fit, a number is meant only if it reads back exactly as typed.
    return types.includes('number') && String(numberIn(word)) === word ? numberIn(word) : word;
  }
  const value = (types.includes('number') ? numberIn(word) : undefined) ?? guess(word);
  if (
    !types.includes('array') ||
    Array.isArray(value) ||
    types.includes(value === null ? 'null' : typeof value)
  ) {
    return value;
  }
  return [valueOf(name, word, itemsOf(schema, root), root)];
}

function itemsOf(schema: Schema, root: Schema): Schema {
  const items = branchesOf(schema, root).find((branch) => branch.items)?.items ?? {};
  return typesOf(items, root).includes('array') ? {} : items;
}

/** Reads `--NAME VALUE` words as the arguments that an action's JSON Schema describes. */
export function actionArguments(words: readonly string[], root: Schema = {}): Record<string, unknown> {
  const properties = new Map(branchesOf(root).flatMap((branch) => Object.entries(branch.properties ?? {})));
  const loosely = (name: string): string => name.replace(/[-_]/g, '').toLowerCase();
  const spelt = (name: string): string =>
    properties.has(name)
      ? name
      : ([...properties.keys()].find((known) => loosely(known) === loosely(name)) ?? name);
  const given = Map.groupBy(pairsIn(words), ([name]) => spelt(name));
  return Object.fromEntries(
    given.entries().map(([name, pairs]) => {
      const schema = properties.get(name) ?? {};
      if (pairs.length === 1) return [name, valueOf(name, pairs[0]![1], schema, root)];
      const types = typesOf(schema, root);
      if (types.length > 0 && !types.includes('array')) misuse(`--${name} may be given only once.`);
      return [name, pairs.map(([, word]) => valueOf(name, word, itemsOf(schema, root), root))];
    }),
  );
}
