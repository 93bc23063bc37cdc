import { chromium, type BrowserContextOptions } from 'playwright-core';
import { chromium as program } from '../../infra/local/programs.mjs';
import { succeeded, type Client } from './client.ts';

/** Real Chromium, which is fetched on first use. */
export async function startBrowser() {
  const { path, env } = await program();
  const browser = await chromium.launch({ executablePath: path, env: { ...process.env, ...env } });

  /** A page in a profile of its own. `problems` gathers its console errors and its requests to other sites. */
  async function open(origin: string, options: BrowserContextOptions = {}) {
    const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, ...options });
    const page = await context.newPage();
    const problems: string[] = [];
    page.on(
      'console',
      (line) => line.type() === 'error' && problems.push(`${line.text()} ${line.location().url}`),
    );
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('request', (request) => request.url().startsWith(origin) || problems.push(request.url()));
    const visit = async (path: string) => {
      await page.goto(`${origin}/#${path}`);
      await settled(page);
    };
    return { page, problems, visit };
  }

  return {
    open,
    stop: () => browser.close(),
    async signIn(member: Client, options?: BrowserContextOptions) {
      const tab = await open(member.url, options);
      await tab.page.goto(succeeded(await member.post('/v1/console')).url);
      await tab.page.getByRole('navigation', { name: 'Pages' }).waitFor();
      return tab;
    },
  };
}

/** Resolves once the page has drawn itself, and nothing on it still waits for data. */
export async function settled(page) {
  await page.evaluate('new Promise(requestAnimationFrame)');
  await page.locator('main:has(h1):not(:has(.pending))').waitFor();
}
