import nx from '@nx/eslint-plugin';
import { defineConfig, globalIgnores } from 'eslint/config';
import hooks from 'eslint-plugin-react-hooks';
import typescript from 'typescript-eslint';

const source = ['apps/*/src/**/*.{ts,tsx}', 'libs/*/src/**/*.ts', 'services/*/src/**/*.ts'];

export default defineConfig(
  globalIgnores(['dist', '.nx', '.cache', '**/generated']),
  typescript.configs.recommended,
  {
    plugins: { '@nx': nx },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
      '@nx/enforce-module-boundaries': [
        'error',
        {
          allow: ['.*/infra/local/.*', '.*/testing/.*', '.*/test/support/.*'],
          checkDynamicDependenciesExceptions: ['@charter/.*'],
          depConstraints: [
            { sourceTag: 'lib', onlyDependOnLibsWithTags: ['lib'] },
            { sourceTag: 'service', onlyDependOnLibsWithTags: ['lib'] },
            { sourceTag: 'app', onlyDependOnLibsWithTags: ['lib', 'service'] },
          ],
        },
      ],
    },
  },
  {
    // The simulation and the fuzzing reach the parts of services, which no other project may see.
    files: ['test/faults/**', 'test/fuzz/**'],
    rules: { '@nx/enforce-module-boundaries': 'off' },
  },
  {
    files: source,
    ignores: ['**/*.test.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
    },
  },
  {
    files: ['apps/console/src/**/*.{ts,tsx}'],
    plugins: { 'react-hooks': hooks },
    rules: { 'react-hooks/rules-of-hooks': 'error', 'react-hooks/exhaustive-deps': 'error' },
  },
  {
    files: ['services/*/src/rules/**', 'libs/permissions/src/**', 'libs/authority/src/**'],
    ignores: ['**/*.test.ts'],
    rules: {
      'no-restricted-imports': ['error', { patterns: ['@nestjs/*', 'node:fs*', 'node:timers*'] }],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now' },
        { object: 'Math', property: 'random' },
      ],
    },
  },
);
