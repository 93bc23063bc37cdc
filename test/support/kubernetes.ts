import { execFile } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { atDeath, freePort, launch } from '../../infra/local/processes.mjs';
import { condaProgram } from '../../infra/local/programs.mjs';
import { eventually } from './eventually.ts';

/** Runs a program to its end. It rejects, with what the program said, unless that is a success. */
export function output(path: string, args: string[], { input = '', ...options } = {}) {
  return new Promise<{ stdout: string; stderr: string }>((resolve, reject) => {
    const child = execFile(path, args, options, (error, stdout, stderr) =>
      error ? reject(error) : resolve({ stdout, stderr }),
    );
    child.stdin!.on('error', () => {}).end(input);
  });
}

/** A real kube-apiserver on loopback, with RBAC and no nodes. It is stopped with `cleanUp`. */
export async function startKubernetes(cleanUp: AsyncDisposableStack) {
  const [etcd, apiserver, kubectlPath] = await Promise.all(
    ['etcd', 'kube-apiserver', 'kubectl'].map(condaProgram),
  );
  const dir = mkdtempSync(join(tmpdir(), 'charter-kubernetes-'));
  cleanUp.defer(atDeath({ dir }));
  cleanUp.defer(() => rmSync(dir, { recursive: true, force: true }));
  const start = async (path: string, ready: RegExp, flags: Record<string, unknown>) => {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const { end } = await launch(path, args, { cwd: dir, env: {}, ready });
    cleanUp.defer(() => end('SIGKILL'));
  };

  const store = `http://127.0.0.1:${await freePort()}`;
  await start(etcd, /ready to serve client requests/, {
    'listen-client-urls': store,
    'advertise-client-urls': store,
    'listen-peer-urls': `http://127.0.0.1:${await freePort()}`,
  });

  const [token, port] = [randomUUID(), await freePort()];
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(join(dir, 'accounts.key'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
  writeFileSync(join(dir, 'tokens.csv'), `${token},admin,admin,system:masters\n`);
  await start(apiserver, /Serving securely/, {
    'etcd-servers': store,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': port,
    'endpoint-reconciler-type': 'none',
    'service-cluster-ip-range': '10.0.0.0/24',
    'cert-dir': dir,
    'authorization-mode': 'RBAC',
    'token-auth-file': 'tokens.csv',
    'service-account-issuer': 'https://kubernetes.default.svc.cluster.local',
    'service-account-key-file': 'accounts.key',
    'service-account-signing-key-file': 'accounts.key',
  });

  const ca = join(dir, 'apiserver.crt');
  const access = [`--server=https://127.0.0.1:${port}`, `--certificate-authority=${ca}`, `--token=${token}`];
  const kubectl = (args: string[], input?: string) =>
    output(kubectlPath, [...access, ...args], { input, env: { HOME: dir } });
  await eventually(() => kubectl(['get', '--raw', '/readyz']), 60_000);
  return { kubectl, ca, port };
}
