// Webhook intake and the owner's questions, on a short history and then on a long one.
import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { eventually } from '../support/eventually.ts';
import { echoCharter, overHttp } from './echo.mjs';
import { load, timed } from './load.mjs';
import { serve } from './serve.mjs';

const SECRET = 'a-benchmark-webhook-secret';
const EXAMPLES = new URL(import.meta.resolve('@octokit/webhooks-examples'));

function charter() {
  const written = JSON.parse(echoCharter());
  Object.assign(written.workspaces.main, {
    sources: { github: { kind: 'github', secret: 'hook' } },
    triggers: {
      review: { on: 'github.pull_request', task: 'Review {number}', authority: { attention: 'interrupt' } },
      follow: { on: 'github.issues', task: 'Follow up', authority: { execution: 'act' } },
    },
  });
  return JSON.stringify(written);
}

/** GitHub's own example of an opened pull request, whatever event it is sent as. */
function deliveries(url, event) {
  const { examples } = JSON.parse(readFileSync(EXAMPLES, 'utf8')).find(({ name }) => name === 'pull_request');
  const body = JSON.stringify(examples.find(({ action }) => action === 'opened'));
  const headers = {
    'content-type': 'application/json',
    'x-github-event': event,
    'x-hub-signature-256': `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`,
  };
  return {
    url,
    ok: ({ status, text }) => status === 200 && text.includes('"duplicate":false'),
    request: (serial) => ({
      path: '/hooks/main/github',
      headers: { ...headers, 'x-github-delivery': `${serial}` },
      body,
    }),
  };
}

export async function run({ quick, report, cleanUp }) {
  const { url, owner } = await serve(cleanUp, { charter: charter(), env: { CHARTER_SECRET_HOOK: SECRET } });
  const first = async (path) => (await owner.get(`/v1/${path}?limit=1`)).body.items[0];
  const open = async (event, count) => {
    await load(deliveries(url, event), { count });
    const { id } = await first('signals');
    await eventually(async () => (await owner.get(`/v1/impact/${id}`)).body.nodes.length > 1, 600_000);
  };
  await open('issues', 1);
  const work = await first('work');
  const session = await owner.spawn('caller', { work: work.id });

  const histories = [
    { actions: 100, items: 100 },
    quick ? { actions: 10_000, items: 1_000 } : { actions: 100_000, items: 1_000 },
  ];
  const rows = { intake: [], questions: [] };
  let before = { actions: 0, items: 0 };
  for (const history of histories) {
    const { actions, items } = history;
    await load(overHttp(url, [session]), { count: actions - before.actions });
    const opening = await timed(() => open('pull_request', items - before.items));
    const { rate, p50 } = await load(deliveries(url, 'unheard'), { count: quick ? 500 : 3_000 });
    const opened = (items - before.items) / (opening / 1000);
    rows.intake.push({ ...history, 'deliveries/s': rate, 'p50 ms': p50, 'work items opened/s': opened });

    const paths = {
      ...Object.fromEntries(['queue', 'work', 'done', 'expected'].map((list) => [list, `${list}?limit=50`])),
      brief: 'brief',
      'why (action)': `why/${(await first('actions')).id}`,
      'why (work)': `why/${work.id}`,
    };
    const row = { ...history };
    for (const [name, path] of Object.entries(paths)) {
      const request = () => ({
        method: 'GET',
        path: `/v1/${path}`,
        headers: { authorization: `Bearer ${owner.token}` },
      });
      row[name] = (await load({ url, request }, { clients: 1, count: quick ? 20 : 200 })).p50;
    }
    rows.questions.push(row);
    before = history;
  }
  report('Signed pull request deliveries, 32 at a time', rows.intake);
  report('Median milliseconds for one caller; lists are pages of 50', rows.questions);
}
