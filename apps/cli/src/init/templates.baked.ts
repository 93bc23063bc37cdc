import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

function example(name: string): Record<string, string> {
  const cwd = join('examples', name);
  const paths = globSync('**/*.{yaml,md}', { cwd });
  if (paths.length === 0) throw new Error(`The build needs ${cwd}`);
  return Object.fromEntries(
    paths.map((path) => [path.replaceAll('\\', '/'), readFileSync(join(cwd, path), 'utf8')]),
  );
}

/** The folders under examples/, read when the command is built. */
export const templates = {
  'pull-request-review': example('pull-request-review'),
  expenses: example('expenses'),
};
