import { settled, startBrowser } from '../support/browser.ts';
import { succeeded } from '../support/client.ts';
import { echoCharter, overHttp } from './echo.mjs';
import { interleave, load } from './load.mjs';
import { serve } from './serve.mjs';

const HELD = { allow: 'echo:call:echo', mode: 'approve', when: 'args.message == "hold"' };

/** Notes, by the page's own clock, when it first shows everything. A graph is not there until it is drawn. */
function watch() {
  const shown = 'main:has(h1):not(:has(.pending, .canvas)), main .canvas canvas';
  globalThis.loaded = new Promise((resolve) =>
    new MutationObserver(() => document.querySelector(shown) && resolve(performance.now())).observe(
      document,
      {
        childList: true,
        subtree: true,
      },
    ),
  );
}

async function prepare(cleanUp, browser, { actions, open, sessions: count }) {
  const { url, owner } = await serve(cleanUp, { charter: echoCharter([HELD]) });
  const sessions = [];
  while (sessions.length < count) sessions.push(await owner.spawn('caller'));
  await load(overHttp(url, sessions), { count: actions });
  let last;
  for (let made = 0; made < open; made++)
    last = succeeded(await sessions[made % count].do('echo:echo', { message: 'hold' }));
  if (last.state !== 'pending') throw new Error(`A call that should wait is ${last.state}`);

  const { page, problems } = await browser.signIn(owner);
  await page.addInitScript(watch);
  await page.goto('about:blank');
  return async (path) => {
    await page.goto(`${url}/#${path.replace('ITEM', last.approval).replace('ACTION', last.id)}`);
    await settled(page);
    const ms = await page.evaluate('loaded');
    // A page that stayed open would go on asking while the other is measured.
    await page.goto('about:blank');
    if (problems.length > 0) throw new Error(problems.join('\n'));
    return { ms };
  };
}

export async function run({ quick, report, cleanUp }) {
  const browser = await startBrowser();
  cleanUp.defer(browser.stop);
  const size = quick
    ? { actions: 10_000, open: 200, sessions: 50 }
    : { actions: 100_000, open: 1_000, sessions: 500 };
  const small = await prepare(cleanUp, browser, { actions: 10, open: 10, sessions: 10 });
  const large = await prepare(cleanUp, browser, size);

  const rows = [];
  for (const page of [
    '/',
    '/queue',
    '/queue/ITEM',
    '/why/ACTION',
    '/activity',
    '/sessions',
    '/agents/caller',
    '/bets',
    '/memory',
    '/constitution/heuristics',
    '/integrations',
  ]) {
    const { ten, many } = await interleave(
      { ten: () => small(page), many: () => large(page) },
      quick ? 3 : 5,
    );
    rows.push({ page, 'ten, ms': ten.ms, 'many, ms': many.ms, ratio: many.ms / ten.ms });
  }
  report(
    `Loading a page, with its scripts cached: ${size.actions} actions and ${size.open} open items, against ten of each`,
    rows,
  );
}
