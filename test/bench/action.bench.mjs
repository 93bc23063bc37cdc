// A governed, recorded call against the same call through a proxy that checks and records nothing.
import { echoCharter, overHttp, overMcp, startProxy } from './echo.mjs';
import { interleave, load, race, timed } from './load.mjs';
import { caughtUp, residentMiB, serve } from './serve.mjs';

export async function run({ quick, report, target, cleanUp }) {
  const { url, owner, server } = await serve(cleanUp, { charter: echoCharter() });
  const sessions = [await owner.spawn('caller')];
  const proxy = await startProxy(cleanUp);
  const doors = { HTTP: overHttp(url, sessions), MCP: overMcp(url, sessions) };
  await caughtUp(owner);

  const alone = await race({ proxy, ...doors }, { clients: 1, seconds: quick ? 1 : 1.5 });

  const seconds = quick ? 3 : 30;
  let [lag, peak] = [0, 0];
  const sustained = (door) => async () => {
    const result = await load(door, { seconds });
    lag = Math.max(lag, await timed(() => caughtUp(owner)));
    peak = Math.max(peak, await residentMiB(server));
    return result;
  };
  const busy = await interleave(
    {
      proxy: () => load(proxy, { seconds: Math.min(seconds, 10) }),
      HTTP: sustained(doors.HTTP),
      MCP: sustained(doors.MCP),
    },
    3,
  );

  report(
    `An echo call. Charter's rounds at 32 clients last ${seconds} s, and it held up to ${Math.round(peak)} MiB`,
    Object.keys(busy).map((name) => ({
      through: name === 'proxy' ? 'mcp-proxy' : `Charter over ${name}`,
      'calls/s, 32 clients': busy[name].rate,
      'p50 ms, 32 clients': busy[name].p50,
      'p50 ms, one client': alone[name].p50,
    })),
  );
  for (const door of Object.keys(doors))
    target(`Rate at 32 clients over ${door} ÷ mcp-proxy's`, busy[door].rate / busy.proxy.rate, {
      atLeast: 2,
    });
  target('Seconds until projections are current after that, at worst', lag / 1000, { atMost: 1 });
  for (const door of Object.keys(doors))
    target(`p50 of one client over ${door} ÷ mcp-proxy's`, alone[door].p50 / alone.proxy.p50, { atMost: 2 });
}
