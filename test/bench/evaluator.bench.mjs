// The rule evaluator alone against cedar-wasm. The build does not export it, so it is bundled here in the same way.
import { join } from 'node:path';
import { preparsePolicySet, statefulIsAuthorized } from '@cedar-policy/cedar-wasm/nodejs';
import { build } from 'esbuild';
import { CHECKOUT } from '../../infra/local/charter.mjs';
import { otherRules } from './echo.mjs';
import { interleave } from './load.mjs';
import { scratch } from './serve.mjs';

const RULES = otherRules(1_000);
const ROUND_MS = 500;

async function charter(cleanUp) {
  const outfile = join(scratch(cleanUp), 'permissions.mjs');
  const entryPoints = [join(CHECKOUT, 'libs/permissions/src/index.ts')];
  const tsconfig = join(CHECKOUT, 'tsconfig.base.json');
  await build({ entryPoints, outfile, tsconfig, bundle: true, format: 'esm', platform: 'node' });
  const { compileProfile, judge } = await import(outfile);
  const rules = RULES.map(({ allow, deny, mode = 'deny' }, at) => {
    return { id: `rul_${at}`, pattern: allow ?? deny, mode, delegatable: false, approvers: [] };
  });
  const chain = [{ profile: compileProfile(rules) }];
  return (permission) => judge(chain, { permission, args: {}, now: 0 }).decision === 'auto';
}

function cedar() {
  const policies = RULES.map(
    ({ allow, deny }) =>
      `${allow ? 'permit' : 'forbid'} (principal, action, resource) when { context.permission like "${allow ?? deny}" };`,
  );
  preparsePolicySet('bench', { staticPolicies: policies.join('\n') });
  const [principal, action, resource] = ['Agent', 'Action', 'Tool'].map((type) => ({ type, id: 'one' }));
  const call = { principal, action, resource, entities: [], preparsedPolicySetId: 'bench' };
  return (permission) =>
    statefulIsAuthorized({ ...call, context: { permission } }).response.decision === 'allow';
}

function measure(allows) {
  const began = performance.now();
  let count = 0;
  while (performance.now() - began < ROUND_MS) {
    for (const end = count + 20; count < end; count++) {
      const at = (count * 37) % RULES.length;
      if (allows(`echo:call:team-${at}/item-${count}`) !== 'allow' in RULES[at])
        throw new Error(`Rule ${at} was decided wrongly`);
    }
  }
  return { micros: (1000 * (performance.now() - began)) / count };
}

export async function run({ report, target, cleanUp }) {
  const [ours, theirs] = [await charter(cleanUp), cedar()];
  const results = await interleave({ 'cedar-wasm': () => measure(theirs), Charter: () => measure(ours) }, 5);
  report(
    'One decision under 1,000 rules',
    Object.entries(results).map(([by, { micros }]) => ({ by, µs: micros })),
  );
  const ratio = results['cedar-wasm'].micros / results.Charter.micros;
  target("Rate of the evaluator with 1,000 rules ÷ cedar-wasm's", ratio, { atLeast: 500 });
}
