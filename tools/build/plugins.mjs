import { readFile } from 'node:fs/promises';
import { transform } from '@swc/core';
import { build } from 'esbuild';

const DECORATOR = /(?:^|[(,])\s*@[A-Za-z_]/m;

/** esbuild emits no decorator metadata, which Nest injects by, so files with decorators go through swc first. */
export const decorators = {
  name: 'decorators',
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      if (!DECORATOR.test(source)) return undefined;
      const { code } = await transform(source, {
        filename: path,
        swcrc: false,
        jsc: {
          target: 'es2024',
          keepClassNames: true,
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
        },
      });
      // Split chunks load in no fixed order, so each file asks for the polyfill itself.
      return { contents: `import 'reflect-metadata';${code}`, loader: 'js' };
    });
  },
};

/** Runs one of our TypeScript modules now, and gives its exports. */
export async function evaluate(path) {
  const { outputFiles } = await build({
    entryPoints: [path],
    bundle: true,
    write: false,
    format: 'esm',
    platform: 'node',
    tsconfig: 'tsconfig.base.json',
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`);
}

/** A `*.baked.ts` module runs at build time. Its exports ship as JSON, and nothing that it imports is loaded. */
export const baked = {
  name: 'baked',
  setup({ onLoad }) {
    onLoad({ filter: /\.baked\.ts$/ }, async ({ path }) => ({
      contents: Object.entries(await evaluate(path))
        .map(
          ([name, value]) => `export const ${name} = JSON.parse(${JSON.stringify(JSON.stringify(value))});`,
        )
        .join('\n'),
      loader: 'js',
    }));
  },
};
