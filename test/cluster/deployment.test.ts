import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
// eslint-disable-next-line @nx/enforce-module-boundaries -- the command has no entry point to import from
import { SERVICE_NAMES } from '../../apps/cli/src/serve/services.ts';
import { main } from '../../infra/local/charter.mjs';
import { condaProgram } from '../../infra/local/programs.mjs';
import { output, startKubernetes } from '../support/kubernetes.ts';
import { Client, eventually, succeeded, writeFiles } from '../support/system.ts';
import { composeContainers, podContainer, runContainers } from './containers.ts';

const OVERLAYS = readdirSync('k8s/overlays');
const cleanUp = new AsyncDisposableStack();
const dir = mkdtempSync(join(tmpdir(), 'charter-deployment-'));
const read = (path) => readFileSync(join(dir, path), 'utf8');
const charter = (...args) => output(process.execPath, [main(), ...args], { cwd: dir });
const manifests = {};
const containers = {};
let kubernetes;

async function render(overlay) {
  const { kubectl, ca } = kubernetes;
  const { stdout } = await kubectl(['kustomize', join(dir, 'k8s/overlays', overlay)]);
  const objects = parseAllDocuments(stdout).map((document) => document.toJS());
  const data = {
    ...Object.fromEntries(objects.filter((each) => each.data).map((each) => [each.metadata.name, each.data])),
    charter: Object.fromEntries(
      readdirSync(join(dir, 'secrets')).map((name) => [name, read(`secrets/${name}`)]),
    ),
    'kube-root-ca.crt': { 'ca.crt': readFileSync(ca, 'utf8') },
  };
  const tokenFor = async (account = 'default', audience) =>
    (
      await kubectl([
        '-n',
        'charter',
        'create',
        'token',
        account,
        ...(audience ? ['--audience', audience] : []),
      ])
    ).stdout;
  const pods = objects.filter(({ spec }) => spec?.template).map(({ spec }) => spec.template);
  manifests[overlay] = objects;
  containers[overlay] = await Promise.all(pods.map((pod) => podContainer(pod, data, tokenFor)));
}

// The first run fetches the programs.
beforeAll(async () => {
  cleanUp.defer(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  for (const path of ['docker-compose.yml', 'k8s', 'infra'])
    cpSync(path, join(dir, path), { recursive: true });
  cpSync('k8s/charter', join(dir, 'charter'), { recursive: true });
  writeFiles(join(dir, 'k8s/charter'), { 'agents/assistant/soul.md': 'You are careful.\n' });
  await Promise.all([charter('cluster', 'init'), charter('cluster', 'kustomize', 'k8s/charter')]);

  const { stdout } = await output(
    await condaProgram('docker-compose'),
    ['--profile', 'operator', 'config', '--format', 'json'],
    {
      cwd: dir,
    },
  );
  containers.compose = composeContainers(JSON.parse(stdout));
  kubernetes = await startKubernetes(cleanUp);
  await kubernetes.kubectl(['apply', '-f', 'k8s/base/namespace.yaml']);
  for (const account of ['default', 'charter-apply'])
    await kubernetes.kubectl(['-n', 'charter', 'create', 'serviceaccount', account]);
  for (const overlay of OVERLAYS) await render(overlay);
}, 600_000);
afterAll(() => cleanUp.disposeAsync());

const dryRun = (items) =>
  kubernetes.kubectl(
    [
      '-n',
      'charter',
      'apply',
      '--server-side',
      '--dry-run=server',
      '--warnings-as-errors',
      '-o',
      'name',
      '-f',
      '-',
    ],
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  );

/** The profile is enforced on pods only, so each template is sent as one too. */
function podOf({ metadata: { name }, spec: { template, volumeClaimTemplates = [] } }) {
  const claims = volumeClaimTemplates.map(({ metadata }) => ({
    ...metadata,
    persistentVolumeClaim: { claimName: name },
  }));
  const spec = { ...template.spec, volumes: [...template.spec.volumes, ...claims] };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { ...template.metadata, name }, spec };
}

test.each(OVERLAYS)('the API server accepts the %s overlay under the restricted profile', async (overlay) => {
  const all = [...manifests[overlay], ...manifests[overlay].filter(({ spec }) => spec?.template).map(podOf)];
  expect((await dryRun(all)).stdout.trim().split('\n')).toHaveLength(all.length);
});

test('the namespace refuses a pod that leaves out the restrictions', async () => {
  const pod = podOf(manifests.postgres.find(({ kind }) => kind === 'Job'));
  await expect(dryRun([{ ...pod, spec: { ...pod.spec, securityContext: {} } }])).rejects.toThrow(
    /violates PodSecurity/,
  );
});

test.each(SERVICE_NAMES)('%s has an autoscaler and a disruption budget of its own', (service) => {
  const name = `charter-${service}`;
  const find = (kind) =>
    manifests.postgres.find((each) => each.kind === kind && each.metadata.name === name).spec;
  expect(find('HorizontalPodAutoscaler').scaleTargetRef.name).toBe(name);
  expect(find('PodDisruptionBudget').selector).toEqual(find('Deployment').selector);
  expect(find('Deployment').selector.matchLabels['app.kubernetes.io/component']).toBe(service);
});

describe.each(['compose', ...OVERLAYS])('%s', (deployment) => {
  const serving = () => containers[deployment].filter(({ args }) => args[0] === 'serve');

  test('has exactly the services that the command has, and only policy can sign', () => {
    expect(
      serving()
        .map(({ name, args }) => `${name} ${args[1]}`)
        .sort(),
    ).toEqual(SERVICE_NAMES.map((name) => `${name} ${name}`).sort());
    const holders = (file) =>
      serving()
        .filter(({ mounts }) => Object.keys(mounts).some((path) => basename(path) === file))
        .map(({ name }) => name);
    expect([holders('signing.key'), holders('owner.token'), holders('nats.env')]).toEqual([
      ['policy'],
      ['policy'],
      [],
    ]);
    expect(holders('secrets.key')).not.toContain('policy');
  });

  test('runs with the commands, settings and secrets that it gives', async () => {
    const running = cleanUp.use(new AsyncDisposableStack());
    const inPod = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: String(kubernetes.port) };
    const env = {
      ...inPod,
      OTEL_TRACES_EXPORTER: 'none',
      OTEL_METRICS_EXPORTER: 'none',
      NODE_COMPILE_CACHE: join(process.cwd(), '.cache/compiled'),
    };
    const { urls, gateway, prepare } = await runContainers(
      containers[deployment],
      SERVICE_NAMES,
      join(dir, 'run', deployment),
      env,
      running,
    );
    for (const url of urls) await eventually(async () => (await fetch(`${url}/readyz`)).ok);

    const owner = new Client(gateway, read('secrets/owner.token').trim());
    const { id } = succeeded(
      await (await owner.spawn('assistant')).do('compute:count-text', { text: 'a b' }),
    );
    expect((await owner.get(`/v1/why/${id}`)).status).toBe(200);
    const backup = join(dir, `${deployment}.backup`);
    await output(process.execPath, [main(), 'backup', backup], { env: prepare('operator').env });
    expect(gunzipSync(readFileSync(backup)).toString()).toContain(id);
    if (deployment !== 'compose') {
      expect((await owner.get('/v1/charter')).body.files['agents/assistant/SOUL.md']).toBe(
        'You are careful.\n',
      );
      const job = prepare('charter-apply');
      writeFiles(job.args[1], { 'agents/assistant/soul.md': 'You are brief.\n' });
      await output(process.execPath, [main(), ...job.args], { env: job.env });
      expect((await owner.get('/v1/charter')).body).toMatchObject({ version: 2, by: 'workload:gitops' });
    }
    await running.disposeAsync();
  }, 120_000);
});

test('the secrets are private and new each time, and a second run keeps them', async () => {
  const before = read('secrets/nats.env') + read('secrets/content.key');
  await Promise.all([charter('cluster', 'init'), charter('cluster', 'init', 'other')]);
  expect(read('secrets/nats.env') + read('secrets/content.key')).toBe(before);
  expect(statSync(join(dir, 'secrets')).mode & 0o777).toBe(0o700);
  expect(
    readdirSync(join(dir, 'other')).filter((name) => read(`other/${name}`) === read(`secrets/${name}`)),
  ).toEqual([]);
  await expect(charter('cluster', 'init', 'k8s')).rejects.toThrow(/holds other files/);
});

test("the overlays' component lists the files of their charter, and one written by hand is left alone", async () => {
  await charter('cluster', 'kustomize');
  expect(read('charter/kustomization.yaml')).toBe(readFileSync('k8s/charter/kustomization.yaml', 'utf8'));
  writeFileSync(join(dir, 'charter/kustomization.yaml'), 'resources: []\n');
  await expect(charter('cluster', 'kustomize')).rejects.toThrow(/written by hand/);
});
