// `npm run simulate` and `npm run chaos`. Bundles the program as the product is bundled, and runs it.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { runInForeground } from '../../apps/cli/src/foreground.js';
import { CHECKOUT } from '../../infra/local/charter.mjs';
import { baked, decorators } from '../../tools/build/plugins.mjs';

const [program, ...args] = process.argv.slice(2);
process.chdir(CHECKOUT);

/** These find their own files by `import.meta`, so they run from where they are. */
const inPlace = {
  name: 'in place',
  setup: ({ onResolve }) =>
    onResolve({ filter: /infra\/local\// }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path),
      external: true,
    })),
};

mkdirSync('.cache', { recursive: true });
const folder = mkdtempSync('.cache/faults-');
try {
  const outfile = join(folder, `${program}.mjs`);
  await build({
    entryPoints: [`test/faults/${program}/main.ts`],
    outfile,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    target: 'node24',
    tsconfig: 'tsconfig.base.json',
    plugins: [inPlace, baked, decorators],
    logLevel: 'warning',
  });
  process.exitCode = await runInForeground(process.execPath, [outfile, ...args]);
} finally {
  rmSync(folder, { recursive: true });
}
