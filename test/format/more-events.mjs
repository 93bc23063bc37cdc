import { parse, stringify } from 'yaml';

const REPO = 'acme/api';
const SCOPE = `project/${REPO}`;

/** Without the model, so that a system opened on this data never calls the stand-in's old address. */
async function amend(you) {
  const { files } = await you.pull();
  const { models, ...charter } = parse(files['charter.yaml']);
  charter.members.leaver = { tier: 'maker' };
  charter.workspaces.engineering.agents.clerk = {
    permissions: [
      { allow: 'github:read:acme/*', mode: 'auto', limit: { max: 100, per: '24h' } },
      { allow: 'github:comment:acme/*', mode: 'auto', unless: 'it is rude' },
      { allow: 'github:create:acme/*', mode: 'approve' },
      { allow: 'memory:*:project/*', mode: 'auto' },
    ],
  };
  const waive = 'The stand-in model is being removed';
  await you.apply({ files: { ...files, 'charter.yaml': stringify(charter) }, waive });
}

async function act(you, clerk) {
  const github = (action, args) => clerk.act({ action: `github:${action}`, args: { repo: REPO, ...args } });
  await clerk.find({ intent: 'read a pull request' });
  await github('read-pr', { pr: 459 });
  await github('read-pr', { pr: 1 });
  await github('comment', { pr: 459, body: 'Thank you' });
  await you.reject({ id: (await github('create-issue', { title: 'Noise' })).approval, reason: 'Not needed' });
  const { approval } = await clerk.request({
    permission: `github:review:${REPO}/pulls/459`,
    reason: 'To help',
  });
  await clerk.approve({ id: approval }).catch((error) => error.status === 403 || Promise.reject(error));
  await you.approve({ id: approval });
  await github('review', { pr: 459, body: 'Sound' });
}

async function remember(you, clerk) {
  const procedure = { content: 'Run the staging checks before a release', scope: SCOPE, type: 'procedure' };
  const { id } = await clerk.remember(procedure);
  await you.remember(procedure);
  await clerk.tried({ id, worked: true });
  await you.correct({ id, content: 'Run every staging check before a release' });
  await clerk.recall({ query: 'staging checks' });
  await you.forget({ id: (await clerk.remember({ content: 'The office has a fern', scope: SCOPE })).id });
}

async function reason(you, clerk) {
  const { id } = await you.record({ kind: 'assumption', statement: 'Staging mirrors production' });
  const decision = await you.record({
    kind: 'decision',
    statement: 'Ship daily',
    assumes: [id],
    expect: 'No rollbacks',
    review: '14d',
  });
  await you.review({ id: decision.id, result: 'continue', next: '30d' });
  await you.record({ kind: 'evidence', statement: 'Staging has no payment provider', contradicts: [id] });
  await you.approve({ id: (await clerk.ask({ text: 'May I tidy the labels?' })).id, reason: 'Yes' });
  await clerk.concern({ text: 'The retries have no jitter' });
  await you.prioritise({ id: (await clerk.suggest({ task: 'Add jitter to the retries' })).id, priority: 70 });
}

async function administer(you, as) {
  await you.revokeToken({ id: (await you.createToken({ member: 'leaver' })).id });
  await you.pause({ agent: 'security-reviewer' });
  await you.resume({ agent: 'security-reviewer' });
  await you.shadow({ hours: 1 });
  await you.shadow({ hours: 0 });
  await you.setSecret({ name: 'kept-in-the-vault', value: 'for-this-test-alone' });
  await you.importRuns({
    runs: [{ key: 'one', ok: true, calls: [{ action: 'github:read-pr', args: { pr: 1 } }] }],
  });
  await you.learn();
  const { id, token } = await you.spawn({ agent: 'clerk', task: 'To be erased' });
  await as(token).act({ action: 'github:create-issue', args: { repo: REPO, title: 'Never decided' } });
  await you.end({ id });
  await you.erase({ id });
}

/** Adds the kinds of event that the demo's story has no use for. */
export async function enrich(you, as) {
  await amend(you);
  const clerk = as((await you.spawn({ agent: 'clerk', task: 'Keep the repository tidy' })).token);
  for (const part of [act, remember, reason]) await part(you, clerk);
  await administer(you, as);
}
