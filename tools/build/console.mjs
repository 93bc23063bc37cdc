import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { baked } from './plugins.mjs';

/** The console's files, for a browser. In index.html, `{main.js}` stands for that entry point's hashed address. */
export async function consoleFiles(outdir) {
  const { outputFiles } = await build({
    entryPoints: ['main.tsx', 'styles/index.css', 'icon.svg'].map((file) => `apps/console/src/${file}`),
    outdir: join(outdir, 'assets'),
    entryNames: '[name]-[hash]',
    bundle: true,
    splitting: true,
    minify: true,
    write: false,
    format: 'esm',
    target: ['chrome120', 'firefox121', 'safari17.4'],
    tsconfig: 'apps/console/tsconfig.json',
    loader: { '.woff2': 'file', '.svg': 'copy' },
    plugins: [baked],
    logLevel: 'warning',
  });
  const names = outputFiles.map(({ path }) => basename(path));
  const page = readFileSync('apps/console/index.html', 'utf8').replace(
    /\{(\w+)(\.\w+)\}/g,
    (_, stem, extension) =>
      `/assets/${names.find((name) => name.startsWith(`${stem}-`) && name.endsWith(extension))}`,
  );
  const compressed = outputFiles
    .filter(({ path }) => /\.(js|css)$/.test(path))
    .map(({ path, contents }) => ({ path: `${path}.gz`, contents: gzipSync(contents) }));
  return [...outputFiles, ...compressed, { path: join(outdir, 'index.html'), contents: page }];
}
