// `npm run bench -- [NAME…] [--quick] [--reuse] [--write] [--data PATH]` runs each NAME.bench.mjs here. With no name,
// it runs those that have targets. A benchmark exports `run(context)`, and prints through `report` and `target`.
import { readdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { Results } from './results.mjs';

const SUFFIX = '.bench.mjs';
const WITH_TARGETS = ['action', 'cluster', 'crowd', 'fsync', 'can', 'evaluator', 'command'];
const OVER_HISTORY = ['history', 'rebuild', 'verify', 'plan'];
const known = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));

const flag = { type: 'boolean', default: false };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: flag, reuse: flag, write: flag, data: { type: 'string' } },
});
const unknown = positionals.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark named ${unknown.join(', ')}. There are: ${known.join(', ')}.`);
  process.exit(2);
}

const results = new Results(values);
for (const name of positionals.length > 0 ? positionals : [...WITH_TARGETS, ...OVER_HISTORY]) {
  try {
    await using cleanUp = new AsyncDisposableStack();
    await (await import(`./${name}${SUFFIX}`)).run({ ...values, ...results.of(name), cleanUp });
    if (values.write) await results.write(name);
  } catch (error) {
    console.error(`\nThe ${name} benchmark failed.`, error);
    process.exitCode = 1;
  }
}
results.summarise();
