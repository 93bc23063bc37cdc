// Every list and report, on a short history and on a long one.
import { lengthOf, serveHistory, SHORT } from './history.mjs';
import { asking, interleave, load } from './load.mjs';
import { listsOf } from './tour.mjs';

export async function run(context) {
  const [short, long] = [await serveHistory(context, SHORT), await serveHistory(context, lengthOf(context))];
  const rows = [];
  for (const route of await listsOf(short.owner)) {
    const measure = ({ owner }) => load(asking(owner, ...route.split(' ')), { clients: 1, count: 1 });
    const results = await interleave({ short: () => measure(short), long: () => measure(long) }, 5);
    rows.push({ route: `\`${route}\``, short: results.short.p50, long: results.long.p50 });
  }
  const sizes = [short, long].map(({ actions }) => actions.toLocaleString('en')).join(' and ');
  context.report(
    `Milliseconds after ${sizes} actions, slowest first`,
    rows.sort((one, other) => other.long - one.long),
  );
}
