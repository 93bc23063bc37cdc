import { echoCharter, overHttp, overMcp, startProxy } from './echo.mjs';
import { interleave, load } from './load.mjs';
import { serve } from './serve.mjs';

export async function run({ quick, report, cleanUp }) {
  const { url, owner } = await serve(cleanUp, { charter: echoCharter() });
  const sessions = [await owner.spawn('caller')];
  const targets = {
    'mcp-proxy': await startProxy(cleanUp),
    'Charter over HTTP': overHttp(url, sessions),
    'Charter over MCP': overMcp(url, sessions),
  };
  for (const target of Object.values(targets)) await load(target, { seconds: 2 });

  for (const clients of [32, 1]) {
    const seconds = quick ? 2 : 10;
    const measures = Object.entries(targets).map(([name, target]) => [
      name,
      () => load(target, { clients, seconds }),
    ]);
    const results = await interleave(Object.fromEntries(measures), 3);
    const peer = results['mcp-proxy'];
    const rows = Object.entries(results).map(([through, { rate, p50 }]) => ({
      through,
      'calls/s': rate,
      'rate ratio': rate / peer.rate,
      'p50 ms': p50,
      'p50 ratio': p50 / peer.p50,
    }));
    report(`An echo call, ${clients} at a time`, rows);
  }
}
