// Each verb and route on small and large inputs, with tracing off and on.
import { startUpstream } from '../support/upstream.ts';
import { interleave } from './load.mjs';
import { serve } from './serve.mjs';
import { filesOf, LARGE, routesOf, SECRET, SMALL, tour } from './tour.mjs';

export async function run({ quick, report, cleanUp }) {
  const collector = await startUpstream();
  cleanUp.defer(collector.stop);
  const tracing = { '': {}, ', traced': { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: collector.url } };
  const tours = {};
  let routes;
  let edition = 0;
  for (const [name, size] of Object.entries({ small: SMALL, large: LARGE })) {
    for (const [traced, env] of Object.entries(tracing)) {
      const { owner } = await serve(cleanUp, {
        charter: filesOf(size),
        env: { ...env, CHARTER_SECRET_HOOK: SECRET },
      });
      tours[name + traced] = () => tour(owner, size, ++edition);
      routes = await routesOf(owner);
    }
  }
  const results = await interleave(tours, quick ? 1 : 3);
  const rows = Object.keys(results.small).map((route) => ({
    route: `\`${route}\``,
    ...Object.fromEntries(Object.entries(results).map(([name, taken]) => [name, taken[route]])),
  }));
  rows.sort((one, other) => other.large - one.large);
  const left = routes.filter((route) => !(route in results.small)).map((route) => `\`${route}\``);
  report(`Milliseconds, slowest first. It leaves out ${left.join(', ')}`, rows);
}
