// Writes test/format/VERSION: a data folder and an export that every later version must open and verify.
// Run it once for a release that changes what is stored. It replaces only the folder of the package's own version.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import Database from 'better-sqlite3';
import { CHECKOUT, main } from '../../infra/local/charter.mjs';
import { launch } from '../../infra/local/processes.mjs';
import { enrich } from './more-events.mjs';

execFileSync(process.execPath, [join(CHECKOUT, 'tools/build.mjs')], { stdio: 'inherit' });
const { version } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
const { createClient } = await import(join(dirname(main()), 'client.js'));
using cleanUp = new DisposableStack();
const scratch = cleanUp.adopt(mkdtempSync(join(tmpdir(), 'charter-format-')), (dir) =>
  rmSync(dir, { recursive: true }),
);
const [data, made] = [join(scratch, 'demo/data'), join(scratch, 'made')];
mkdirSync(join(made, 'data'), { recursive: true });

const demo = await launch(process.execPath, [main(), 'demo', '--keep', dirname(data)], {
  ready: /CHARTER_URL=(\S+) [^]*Ctrl-C/,
});
try {
  const [, url] = demo.match;
  const token = readFileSync(join(data, 'owner.token'), 'utf8').trim();
  const you = createClient({ url, token });
  await enrich(you, (session) => createClient({ url, token: session }));

  const env = { CHARTER_URL: url, CHARTER_TOKEN: token };
  const charter = (...args) => execFileSync(process.execPath, [main(), ...args], { env, encoding: 'utf8' });
  const pick = (items, ...fields) =>
    items.map((item) => Object.fromEntries(fields.map((field) => [field, item[field]])));
  const actions = pick((await you.actions({ limit: 1_000 })).items, 'id', 'state', 'permission');
  const { id } = actions.find(({ permission }) => permission.endsWith('/457'));
  const { nodes, edges } = await you.why({ id });
  const query = 'How often is a failed payment retried?';
  const answers = {
    actions,
    queue: pick((await you.queue()).items, 'id', 'kind', 'about'),
    why: { id, nodes: pick(nodes, 'id', 'type'), edges },
    recall: { query, best: pick((await you.recall({ query, type: 'fact' })).items, 'id', 'content')[0] },
  };
  writeFileSync(join(made, 'key.pub'), charter('audit', 'key'));
  charter('audit', 'export', join(made, 'export.jsonl'));
  const verified = JSON.parse(
    charter('verify', join(made, 'export.jsonl'), '--key', join(made, 'key.pub'), '--json'),
  );
  const { events, grants, erased } = verified;
  const all = {
    at: new Date().toISOString(),
    verified: { events, grants, actions: verified.actions, erased },
    ...answers,
  };
  writeFileSync(join(made, 'answers.json'), `${JSON.stringify(all, null, 2)}\n`);
} finally {
  await demo.end('SIGTERM');
}

for (const name of ['keys', 'owner.token'])
  cpSync(join(data, name), join(made, 'data', name), { recursive: true });
for (const name of readdirSync(data).filter((each) => each.endsWith('.db'))) {
  // Closing it folds the write-ahead log in. The copy is of the file as Charter wrote it.
  const database = new Database(join(data, name));
  if (name === 'log.db')
    console.log(
      `${database.prepare('SELECT count(DISTINCT type) FROM records').pluck().get()} kinds of event`,
    );
  database.pragma('wal_checkpoint(TRUNCATE)');
  database.close();
  cpSync(join(data, name), join(made, 'data', name));
}

for (const entry of readdirSync(made, { recursive: true, withFileTypes: true }).filter((each) =>
  each.isFile(),
)) {
  const bytes = readFileSync(join(entry.parentPath, entry.name));
  const path = [scratch, resolve(CHECKOUT), `${homedir()}/`, process.execPath].find((each) =>
    bytes.includes(each),
  );
  if (path) throw new Error(`${entry.name} holds the path ${path}`);
}
const target = join(import.meta.dirname, version);
rmSync(target, { recursive: true, force: true });
cpSync(made, target, { recursive: true });
console.log(`Wrote ${target}`);
