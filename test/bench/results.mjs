// Prints what the benchmarks measure, and puts it in its place in docs/performance.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { CHECKOUT } from '../../infra/local/charter.mjs';

const PAGE = join(CHECKOUT, 'docs/performance.md');
const MACHINE = `Node ${process.versions.node}, ${availableParallelism()} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB`;

const text = (value) =>
  typeof value === 'number'
    ? Number(value.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 4 })
    : (value ?? '');

const line = (cells) => `| ${cells.join(' | ')} |`;

function table(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cells = rows.map((row) => columns.map((name) => text(row[name])));
  return [columns, columns.map(() => '---'), ...cells].map(line).join('\n');
}

export class Results {
  #tables = new Map();
  #targets = new Map();
  #conditions;

  constructor({ quick }) {
    this.#conditions = `${MACHINE}, load average ${loadavg()[0].toFixed(1)} before the run${quick ? ', with `--quick`' : ''}`;
    console.log(this.#conditions);
  }

  of(name) {
    const [tables, targets] = [[], []];
    this.#tables.set(name, tables);
    this.#targets.set(name, targets);
    return {
      report(title, rows) {
        tables.push(`${title}:\n\n${table(rows)}`);
        console.log(`\n${tables.at(-1)}`);
      },
      target(work, measured, { atLeast, atMost }) {
        const met = atLeast === undefined ? measured <= atMost : measured >= atLeast;
        const target = atLeast === undefined ? `≤ ${atMost}` : `≥ ${atLeast}`;
        targets.push({ Work: work, Target: target, Measured: measured, Met: met ? 'yes' : 'no' });
      },
    };
  }

  summarise() {
    const rows = [...this.#targets.values()].flat();
    if (rows.length > 0) console.log(`\nTargets, after ${Math.round(process.uptime())} s:\n\n${table(rows)}`);
  }

  /** Replaces what lies between `<!-- NAME -->` and `<!-- end -->`, and the benchmark's rows among the targets. */
  async write(name) {
    const section = [...this.#tables.get(name), `\`npm run bench -- ${name}\` on ${this.#conditions}.`];
    const rows = new Map(
      this.#targets.get(name).map((row) => [row.Work, line(Object.values(row).map(text))]),
    );
    const page = readFileSync(PAGE, 'utf8')
      .replace(
        new RegExp(`(?<=<!-- ${name} -->)[^]*?(?=<!-- end -->)`),
        () => `\n\n${section.join('\n\n')}\n\n`,
      )
      .replaceAll(/^\| ([^|]+?) +\|.*$/gm, (old, work) => rows.get(work) ?? old);
    writeFileSync(PAGE, await format(page, { ...(await resolveConfig(PAGE)), filepath: PAGE }));
  }
}
