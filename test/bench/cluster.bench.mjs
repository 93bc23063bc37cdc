// The same call through one process for each service, on NATS and PostgreSQL.
import { echoCharter, overHttp, startProxy } from './echo.mjs';
import { load, race } from './load.mjs';
import { residentMiB, serve } from './serve.mjs';

const SESSIONS = 8;

export async function run({ quick, report, target, cleanUp }) {
  const proxy = await startProxy(cleanUp);
  const rates = [];
  const memory = new Map();
  for (const [replicas, name] of [
    [1, 'one policy replica'],
    [2, 'two policy replicas'],
  ]) {
    await using stopCluster = new AsyncDisposableStack();
    const cluster = { replicas: { policy: replicas } };
    const { url, owner, server } = await serve(stopCluster, { charter: echoCharter(), cluster });
    const weigh = async (when) => {
      if (replicas > 1) return;
      for (const [service, [first]] of Object.entries(server.services))
        memory.set(service, { service, ...memory.get(service), [when]: await residentMiB(first) });
    };
    await weigh('MiB after starting');
    // Several roots, since each is served by one replica.
    const sessions = await Promise.all(Array.from({ length: SESSIONS }, () => owner.spawn('caller')));
    const charter = overHttp(url, sessions);
    await load(charter, { seconds: 2 });
    const results = await race({ proxy, charter }, { seconds: quick ? 1 : 2.5 });
    await weigh('MiB after the load');
    const { rate, p50 } = results.charter;
    rates.push({ cluster: name, 'calls/s': rate, 'p50 ms': p50, 'mcp-proxy calls/s': results.proxy.rate });
    target(`Rate of a cluster with ${name} ÷ mcp-proxy's`, rate / results.proxy.rate, { atLeast: 0.5 });
  }
  report(`An echo call over HTTP, from 32 clients in ${SESSIONS} sessions`, rates);
  report('Resident memory of each service', [...memory.values()]);
}
