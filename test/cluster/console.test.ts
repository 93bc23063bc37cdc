import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import axe from 'axe-core';
import { main } from '../../infra/local/charter.mjs';
import { startBrowser } from '../support/browser.ts';
import { startIssuer } from '../support/issuer.ts';
import { eventually, startSystem, startUpstream, succeeded } from '../support/system.ts';
import { openOffice, workADay } from './office.ts';

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';
let browser, office, day, louis, page, visit, problems;

beforeAll(async () => {
  [browser, office] = await Promise.all([startBrowser(), openOffice()]);
  louis = office.louis;
  day = await workADay(office);
  ({ page, visit, problems } = await browser.signIn(louis));
}, 300_000);
afterEach(() => expect(problems.splice(0)).toEqual([]));
afterAll(() => Promise.all([browser?.stop(), office?.stop()]));

const see = (text, on = page) => on.locator('main').getByText(text).first().waitFor();
const press = async (...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};
const row = (text) => page.locator('.row', { hasText: text });
const confirm = (name) => page.getByRole('dialog').getByRole('button', { name }).click();
const refund = async (args, session = day.clerk) =>
  (await session.do('crm:refund', { amount: 900, ...args })).body;
const ended = async ({ id }) => (await louis.get(`/v1/actions/${id}?wait=30`)).body;

async function seriousFindings(on) {
  await on.evaluate(axe.source);
  const { violations } = await on.evaluate('axe.run({ resultTypes: ["violations"] })');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${on.url()} ${id}: ${nodes.map(({ html }) => html).join(' ')}`);
}

describe('every page', () => {
  test.each([
    ['a light desktop', { colorScheme: 'light' }],
    ['a dark phone', { colorScheme: 'dark', viewport: { width: 375, height: 740 } }],
  ])(
    'shows its data on %s, with no serious axe finding and nothing off the side',
    async (_, options) => {
      const tab = await browser.signIn(louis, options);
      const pages = {
        '/': 'Replies go out within the hour',
        [`/queue/${day.disputed.approval}`]: 'The amount is small.',
        [`/queue/${day.proposal.id}`]: 'would be decided differently',
        [`/why/${day.sound.id}`]: '"Damaged"',
        '/activity': 'crm:refund:orders/frozen',
        '/sessions': 'of $5.00',
        '/agents/clerk': 'A person approves',
        '/bets': 'Broken',
        '/memory': 'A newer fact says Refunds take two days',
        '/constitution/heuristics': 'Added in version 1',
        '/constitution/history': 'value:integrity',
        '/integrations': 'No secret',
      };
      const findings = [];
      for (const [path, text] of Object.entries(pages)) {
        await tab.visit(path);
        await see(text, tab.page);
        findings.push(...(await seriousFindings(tab.page)));
        if (await tab.page.evaluate('document.documentElement.scrollWidth > innerWidth'))
          findings.push(`${path} is too wide`);
      }
      expect([...findings, ...tab.problems]).toEqual([]);
      await tab.page.close();
    },
    180_000,
  );
});

describe('a decision', () => {
  test('arrives without a reload, is approved by keyboard, and its graph leads to the rule and the trace', async () => {
    await visit('/queue');
    const trace = '0af7651916cd43dd8448eb211c80319c';
    const call = { action: 'crm:refund', args: { order: '5001', amount: 900 } };
    const { body: action } = await day.clerk.post('/v1/actions', call, {
      traceparent: `00-${trace}-b7ad6b7169203331-01`,
    });
    await see('crm:refund:orders/5001');
    const waiting = (await louis.get('/v1/queue')).body.items.map(({ id }) => id);
    for (const id of waiting.slice(0, waiting.indexOf(action.approval) + 1)) {
      await press('j');
      await page.waitForURL(`**/queue/${id}`);
    }
    await see('"order": "5001"');
    await see('2 approved, 0 rejected, 1 denied');
    await press('a');
    await page.getByRole('dialog').waitFor();
    expect(await seriousFindings(page)).toEqual([]);
    await press('Enter');
    await page.getByRole('status').getByText('Approved').waitFor();
    expect((await ended(action)).state).toBe('done');
    expect(office.shop.calls.filter(({ url }) => url.includes('5001'))).toHaveLength(1);

    await press('w');
    await page.locator('.drawing canvas').first().waitFor();
    expect(await page.getByRole('link', { name: 'Open trace' }).getAttribute('href')).toBe(
      `https://traces.example/t/${trace}`,
    );
    await page.getByRole('button', { name: /^Rule / }).click();
    await page.getByRole('link', { name: 'Explore from here' }).click();
    await page.waitForURL(({ hash }) => !hash.includes(action.id));
    await see('approve crm:refund:orders/*');
  });

  test('is rejected with a reason that the agent receives', async () => {
    const action = await refund({ order: '5002' });
    await visit(`/queue/${action.approval}`);
    await press('r');
    await page.getByLabel('A reason').pressSequentially('ask a human, jk');
    await press('Enter');
    await see('Rejected');
    expect((await day.clerk.get(`/v1/actions/${action.id}`)).body.reason).toContain('ask a human, jk');
  });

  test('counts towards a quorum, and an auditor is offered no choice', async () => {
    const { approval } = (await day.clerk.do('crm:close', { account: '9' })).body;
    await visit(`/queue/${approval}`);
    await press('a', 'Enter');
    await see('more are needed');
    const auditor = await browser.signIn(await office.system.member('carol'));
    await auditor.visit(`/queue/${approval}`);
    await see('1 of 2 approvals: louis', auditor.page);
    expect(await auditor.page.locator('main').getByRole('button').count()).toBe(0);
    await auditor.page.close();
  });

  test('can be proposed for always, which shows its diff and plan', async () => {
    const { approval } = await refund({ order: '5003' });
    await visit(`/queue/${approval}`);
    await press('l', 'Enter');
    await page.getByRole('link', { name: 'Proposed to always allow' }).click();
    await page.locator('.diff .added', { hasText: 'crm:refund:orders/5003' }).waitFor();
    await see('1 call of crm:refund by clerk');
  });

  test('accepts a heuristic on its back-test, and the constitution shows where it came from', async () => {
    await visit(`/queue/${day.proposal.id}`);
    await see('1 of 1 failures caught');
    await page.getByRole('button', { name: 'Accept' }).click();
    await confirm('Accept');
    await see('as version 2');
    await press('g', 'c');
    await page.getByRole('link', { name: 'Heuristics' }).click();
    await see(`Added in version 2, by louis, from ${day.proposal.id}`);
  });
});

test('markup shows as text, and what is invisible in a call is written out', async () => {
  const session = await office.system.spawn('clerk', { task: `Task ${MARKUP}` });
  const { approval } = await refund(
    { order: '5004', [MARKUP]: MARKUP, to: 'bob\u202Egpj.exe\u200B\u{E0041}' },
    session,
  );
  succeeded(await louis.post('/v1/memories', { content: `Memory ${MARKUP}`, scope: 'project/support' }));
  succeeded(await office.hooks.event('desk', 'ticket', { title: `Hook ${MARKUP}` }));
  const [signal] = (await louis.get('/v1/signals')).body.items;
  for (const [path, text] of [
    ['/sessions', `Task ${MARKUP}`],
    ['/memory', `Memory ${MARKUP}`],
    ['/activity/work', `Hook ${MARKUP}`],
    [`/why/${signal.id}`, `"Hook ${MARKUP}"`],
    [`/queue/${approval}`, `"${MARKUP}": "${MARKUP}"`],
  ]) {
    await visit(path);
    await see(text);
    expect(await page.locator('img, b').count()).toBe(0);
  }
  expect(await page.locator('mark').allTextContents()).toEqual(['\\u202e', '\\u200b\\udb40\\udc41']);
});

test('a session is opened as a tree and ended with its descendants, and an agent is paused', async () => {
  await visit('/sessions');
  await row('Settle this morning').getByRole('button', { name: '1 child session' }).click();
  await row('Find duplicate').getByRole('button', { name: '1 child session' }).click();
  await row('Find duplicate').getByRole('button', { name: 'End' }).click();
  await confirm('End');
  await row('Compare the addresses').getByText('Ended').waitFor();

  await row('Settle this morning').getByRole('button', { name: 'Pause agent' }).click();
  await confirm('Pause agent');
  await row('Settle this morning').getByText('Paused').waitFor();
  expect((await day.clerk.do('crm:order', { order: '1' })).body.state).toBe('denied');
  succeeded(await louis.post('/v1/resume', { agent: 'clerk' }));
});

test('activity is searched and filtered, and a record is reached by its id', async () => {
  await visit('/activity');
  await press('/');
  await page.keyboard.type('REFUND orders/441');
  await page.getByLabel('State').selectOption('done');
  const titles = () => page.locator('.row-title').allTextContents();
  await eventually(async () => page.url().includes('441') && (await titles()).length === 2);
  expect(await titles()).toEqual(['crm:refund:orders/4412', 'crm:refund:orders/4411']);
  await page.locator('main').focus();
  await press('Control+k');
  await page.getByRole('combobox', { name: /A page/ }).fill(day.sound.id);
  await press('Enter');
  await see('"Damaged"');
});

test("a failure is recorded on an action's page, and joins its graph with the note", async () => {
  const { id, approval } = await refund({ order: 'regretted' });
  succeeded(await louis.post(`/v1/queue/${approval}/approve`));
  await ended({ id });
  await visit(`/why/${id}`);
  await page.getByRole('button', { name: 'It went wrong' }).click();
  await page.getByRole('dialog').getByRole('textbox').fill('It was the wrong order');
  await confirm('It went wrong');
  await page.locator('.inspector').getByRole('button', { name: 'failed', exact: true }).click();
  await see('It was the wrong order');
});

test('a secret is set, and is nowhere on the page afterwards', async () => {
  await visit('/integrations');
  await row('The charter names it').getByRole('button', { name: 'Set' }).click();
  await page.getByLabel('Value').fill('a-value-for-billing');
  await press('Enter');
  await see('Stored, encrypted');
  expect(await page.content()).not.toContain('a-value-for-billing');
});

describe('signing in', () => {
  test('follows a link into the workspace that has its item', async () => {
    await page.getByLabel('Workspace', { exact: true }).selectOption('quiet');
    await visit('/');
    await see('Nothing needs you');
    await visit(`/queue/${day.disputed.approval}`);
    await see('For your help with the tender');
    expect(await page.getByLabel('Workspace', { exact: true }).inputValue()).toBe('support');
    expect(problems.splice(0)).toEqual([expect.stringContaining('404')]);
  });

  test('hides both halves of the token, offers no choice of one workspace, and ends on signing out', async () => {
    const alice = await browser.signIn(office.alice);
    await alice.page.getByText('Manager').waitFor();
    expect([alice.page.url(), await alice.page.evaluate('document.cookie')]).toEqual([`${louis.url}/#/`, '']);
    expect(await alice.page.getByLabel('Workspace', { exact: true }).count()).toBe(0);

    const key = await alice.page.evaluate('localStorage["charter.key"]');
    await alice.page.getByLabel('Sign out').click();
    await see('Sign in to Charter', alice.page);
    const after = await alice.page.request.get(`${louis.url}/v1/status`, { headers: { 'charter-key': key } });
    expect(after.status()).toBe(401);
    await alice.page.goto(`${louis.url}/#refused=${encodeURIComponent(MARKUP)}`);
    await see(`“${MARKUP}”`, alice.page);
    expect(await seriousFindings(alice.page)).toEqual([]);
    await alice.page.close();
  });

  test('another site can neither decide, nor frame the console, nor sign its visitor out', async () => {
    const { approval, id } = await refund({ order: '5005' });
    const target = `${louis.url}/v1/queue/${approval}/approve`;
    // Another port is the worst case: the browser counts it as the same site, and sends it the cookie.
    const other = await startUpstream(() => ({
      headers: { 'content-type': 'text/html' },
      body: `<form method="post" enctype="text/plain" action="${target}"><button>Go</button></form><iframe src="${louis.url}"></iframe>`,
    }));
    const { page: tab, problems: reported } = await browser.signIn(louis);
    await tab.goto(other.url);
    await eventually(async () => reported.some((line) => line.includes('frame-ancestors')));
    const answered = tab.waitForResponse(target);
    await tab.evaluate(`fetch('${target}', { method: 'POST', mode: 'no-cors', credentials: 'include' })`);
    expect((await answered).status()).toBe(401);
    const withKey = `fetch('${target}', { method: 'POST', credentials: 'include', headers: { 'charter-key': 'x' } })`;
    await expect(tab.evaluate(withKey)).rejects.toThrow('Failed to fetch');
    await tab.getByRole('button').click();
    await tab.waitForURL(target);
    expect((await louis.get(`/v1/actions/${id}`)).body).not.toHaveProperty('approved');

    await tab.goto(`${louis.url}/#key=chm_madeup`);
    await see('Needs you now', tab);
    await tab.getByText('Executive').waitFor();
    expect(await tab.evaluate('localStorage["charter.key"]')).not.toBe('chm_madeup');
    await Promise.all([tab.close(), other.stop()]);
  });

  test('through an identity provider returns to the page that a link asked for', async () => {
    const issuer = await startIssuer();
    const system = await startSystem({
      charter: `org: acme
members: { louis: { tier: executive } }
groups: { leads: { tier: manager } }
identity: { oidc: { issuer: "${issuer.url}", audience: charter, client_id: console } }
`,
    });
    issuer.person = { email: 'ann@acme.test', groups: ['leads'] };
    const tab = await browser.open(system.url);
    await tab.visit('/memory');
    await tab.page.getByRole('link', { name: /^Continue with/ }).click();
    await see('Nothing is remembered yet', tab.page);
    await Promise.all([tab.page.close(), system.stop(), issuer.stop()]);
  });

  test('`serve` prints a link at a terminal, and never into a log', async () => {
    const { home, dir, env } = office.system;
    expect(office.system.logs()).toContain('run `charter console`');
    expect(office.system.logs()).not.toContain('code=');
    const command = `exec '${process.execPath}' '${main()}' serve --port 0 --dir '${dir}' --data '${join(home, 'other')}'`;
    const terminal = spawn('script', ['-qec', command, '/dev/null'], { env });
    const closed = new Promise((resolve) => terminal.on('close', resolve));
    let shown = '';
    terminal.stdout.on('data', (text) => (shown += text));
    try {
      const link = await eventually(async () => /http\S+code=\S+\s/.exec(shown)?.[0].trim() ?? false);
      const { headers } = await fetch(link, { redirect: 'manual' });
      expect(headers.get('location')).toMatch(/^\/#key=/);
    } finally {
      terminal.stdin.write('\x03');
      await closed;
    }
  });
});
