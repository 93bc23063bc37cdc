// `npm run bench -- [NAME…] [--quick] [--data PATH]` runs each NAME.bench.mjs here, or all of them.
// A benchmark exports `run(context)`, and prints through `context.report`.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';

const SUFFIX = '.bench.mjs';
const known = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: 'boolean', default: false }, data: { type: 'string' } },
});
const unknown = positionals.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark named ${unknown.join(', ')}. There are: ${known.join(', ')}.`);
  process.exit(2);
}

function report(title, rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const text = (value) =>
    typeof value === 'number'
      ? Number(value.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 4 })
      : (value ?? '');
  const lines = [
    columns,
    columns.map(() => '---'),
    ...rows.map((row) => columns.map((name) => text(row[name]))),
  ];
  console.log(`\n${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}

const memory = Math.round(totalmem() / 2 ** 30);
console.log(
  `Node ${process.versions.node}, ${availableParallelism()} cores (${cpus()[0].model}), ${memory} GiB`,
);
for (const name of positionals.length > 0 ? positionals : known) {
  await using cleanUp = new AsyncDisposableStack();
  await (await import(`./${name}${SUFFIX}`)).run({ ...values, report, cleanUp });
}
