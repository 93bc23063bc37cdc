import { expect, test } from '@jest/globals';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { launch } from '../../infra/local/processes.mjs';

const blocks = (page, language) =>
  [...readFileSync(page, 'utf8').matchAll(new RegExp('^```' + language + '\\n([^]*?)^```', 'gm'))].map(
    ([, text]) => text,
  );
const commandsIn = (page) => blocks(page, 'sh').flatMap((text) => text.trim().split('\n'));

/** This run is the first. The second needs a container engine; the deployment test runs its services as processes. */
const RUN_ELSEWHERE = /^npm test|docker compose up/;

/** Types each command as a reader would, in a new account. The owner's token stands for confirming at a terminal. */
async function follow(page) {
  using cleanUp = new DisposableStack();
  const home = mkdtempSync(join(tmpdir(), 'charter-manual-'));
  cleanUp.defer(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  mkdirSync(join(home, 'bin'));
  symlinkSync(resolve('bin/charter.js'), join(home, 'bin/charter'));
  const env = {
    HOME: home,
    PATH: `${home}/bin:${dirname(process.execPath)}:${process.env.PATH}`,
    npm_config_update_notifier: 'false',
  };
  const run = (line) => spawnSync('sh', ['-c', line], { cwd: home, env, encoding: 'utf8' });

  let server, id;
  const outputs = [];
  try {
    for (const line of commandsIn(page).filter((each) => !RUN_ELSEWHERE.test(each))) {
      if (/^(npm start|charter serve)/.test(line)) {
        const words = line.startsWith('npm')
          ? ['npm', '--prefix', resolve('.'), 'start', '--', '--dir', join(home, 'charter')]
          : ['charter', 'serve'];
        if (words[0] === 'npm') run('charter init');
        server = await launch(words[0], [...words.slice(1), '--port', '0'], {
          cwd: home,
          env,
          ready: /signed in as the owner, whose token is in (\S+)\.\n/,
        });
        env.CHARTER_TOKEN = readFileSync(server.match[1], 'utf8').trim();
        continue;
      }
      const { status, stdout, stderr } = run(line.replace(/\bID\b/, id));
      const expected = Number(/# .*exits with (\d)/.exec(line)?.[1] ?? 0);
      expect({ line, status, ...(status !== expected && { stderr }) }).toEqual({ line, status: expected });
      id ??= line.startsWith('charter queue') ? /apr_\w+/.exec(stdout)[0] : undefined;
      outputs.push(stdout);
    }
  } finally {
    // To the whole group, as Ctrl-C would be: npm passes no signal on.
    if (server) process.kill(-server.child.pid, 'SIGINT');
    await server?.exited;
  }
  return outputs.join('');
}

test("the README's commands work as they are written", async () => {
  expect(await follow('README.md')).toMatch(/approved-by[^]*\/sign-in\?code=/);
}, 120_000);

test('so do those of the getting-started page', async () => {
  expect(await follow('docs/getting-started.md')).toMatch(/approved-by[^]*verified/i);
}, 120_000);

test("the README's charter passes check", () => {
  const dir = mkdtempSync(join(tmpdir(), 'charter-manual-'));
  const script = 'cat > "$1/charter.yaml" && "$0" bin/charter.js check "$1"';
  const { status, stderr } = spawnSync('sh', ['-c', script, process.execPath, dir], {
    input: blocks('README.md', 'yaml')[0],
    encoding: 'utf8',
  });
  rmSync(dir, { recursive: true });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});

test('every link in the manual leads to a file, and to a heading if it names one', () => {
  const pages = execFileSync('find', ['docs', '-name', '*.md'], { encoding: 'utf8' }).trim().split('\n');
  const anchorsOf = (file) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = ['README.md', 'CONTRIBUTING.md', ...pages].flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g)].flatMap(
      ([link, path, anchor]) => {
        const file = path ? join(dirname(page), path) : page;
        return existsSync(file) && (!anchor || anchorsOf(file).includes(anchor)) ? [] : [`${page}: ${link}`];
      },
    ),
  );
  expect(broken).toEqual([]);
});
