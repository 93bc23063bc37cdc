import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';

const { paths } = JSON.parse(readFileSync(new URL('tsconfig.base.json', import.meta.url))).compilerOptions;

const common = {
  roots: ['apps', 'libs', 'services', 'test'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: Object.fromEntries(
    Object.entries(paths).map(([name, [file]]) => [`^${name}$`, `<rootDir>/${file}`]),
  ),
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2024',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
        },
      },
    ],
  },
};

const project = (displayName, folders, more) => ({
  ...common,
  displayName,
  testMatch: folders.map((folder) => `<rootDir>/${folder}/**/*.test.ts`),
  ...more,
});

const system = (topology, files = '*') =>
  project(topology, [], {
    testMatch: [`<rootDir>/test/system/${files}.test.ts`],
    globals: { CHARTER_TOPOLOGY: topology },
  });

/** A second cluster differs only in its store, and the whole suite on it would double the wait. `test:all` runs that. */
const CLOSE_TO_THE_STORE = '{approvals,authority,record,how-it-fits}';

export default {
  testTimeout: 60_000,
  // Most of a test's time goes in waiting for other processes, so even two cores keep three busy.
  maxWorkers: Math.min(availableParallelism() + 1, 8),
  globalSetup: '<rootDir>/test/support/global-setup.mjs',
  globalTeardown: '<rootDir>/test/support/global-teardown.mjs',
  projects: [
    project('unit', ['apps', 'libs', 'services', 'test/package', 'test/fuzz', 'test/bench']),
    system('embedded'),
    system('cluster'),
    system('cluster-esdb', process.env.CHARTER_TEST_ALL ? '*' : CLOSE_TO_THE_STORE),
    project('operations', ['test/cluster']),
  ],
};
