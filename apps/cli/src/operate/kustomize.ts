import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { Problem } from '@charter/contracts';
import { stringify } from 'yaml';
import { readSoundFolder } from '../local/folder.ts';

const HEADER = '# Written by "charter cluster kustomize". Run it again after adding or removing a file.\n';
const CONFIG_MAP_BYTES = 1024 * 1024;

/** A charter's files may be spelt in any letter case, and with .yml, but Kustomize needs their real names. */
function pathsOnDisk(dir: string, names: string[]): string[] {
  const plain = (path: string): string => path.toLowerCase().replace(/\.yml$/, '.yaml');
  const wanted = new Set(names.map(plain));
  const paths = readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((path) =>
    path.replaceAll(sep, '/'),
  );
  return paths.filter((path) => wanted.has(plain(path))).sort();
}

/** Makes a charter folder a Kustomize component. A ConfigMap is flat, so the volumes are told each file's path. */
export async function writeKustomization(dir: string): Promise<string> {
  const paths = pathsOnDisk(dir, Object.keys((await readSoundFolder(dir)).files));
  if (paths.reduce((sum, path) => sum + statSync(join(dir, path)).size, 0) > CONFIG_MAP_BYTES) {
    throw new Problem(
      'too-large',
      'The charter is larger than the 1 MiB that a ConfigMap holds. Run `charter apply` from your pipeline instead.',
    );
  }
  const file = join(dir, 'kustomization.yaml');
  if (existsSync(file) && !readFileSync(file, 'utf8').startsWith(HEADER.trim()))
    throw new Problem('conflict', `${file} was written by hand, so it was left alone. Move it away first.`);

  const items = paths.map((path, index) => ({ key: `file-${index}`, path }));
  const spec = { template: { spec: { volumes: [{ name: 'folder', configMap: { items } }] } } };
  const mounts = [
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'charter-policy' }, spec },
    { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'charter-apply' }, spec },
  ];
  const component = {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    configMapGenerator: [{ name: 'charter-folder', files: items.map(({ key, path }) => `${key}=${path}`) }],
    patches: mounts.map((mount) => ({ patch: stringify(mount) })),
  };
  writeFileSync(file, HEADER + stringify(component));
  return file;
}
