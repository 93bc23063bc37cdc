import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '@charter/bus';
import { asKind, policy, Problem, rootOf, verbs, type OutputOf } from '@charter/contracts';
import type { Witness } from '../witness.ts';

const SWEEP_EVERY = 4_000;
const OPEN = ['pending', 'approved', 'running'];

/** Stands in for the decision queue, which decides nothing: it passes decisions on, answers waits and asks for sweeps. */
export function startQueue(bus: Bus, witness: Witness): void {
  for (const verb of [verbs.approve, verbs.reject])
    bus.handle(verb, ({ caller, input }) =>
      bus.call(policy.settle, { caller, id: input.id, approve: verb === verbs.approve }),
    );

  bus.handle(verbs.wait, async ({ input: { id, wait } }) => {
    await sleep(wait * 1000);
    const action = witness.actions.get(id);
    if (!action) throw new Problem('not-found', `There is no ${id}.`);
    const state = action.state === 'approved' ? 'pending' : action.state;
    const approval = action.state === 'pending' ? asKind('apr', id) : undefined;
    return {
      id,
      state,
      approval,
      action: `shop:${action.deed}`,
      session: action.line[0]?.session,
    } as OutputOf<typeof verbs.wait>;
  });

  const sweep = () => {
    const open = witness.actions.values().filter(({ state }) => OPEN.includes(state));
    for (const id of new Map(open.map(({ id }) => [rootOf(id), id])).values())
      bus.call(policy.sweep, { id }).catch((error) => error.code === 'unavailable' || Promise.reject(error));
    setTimeout(sweep, SWEEP_EVERY);
  };
  sweep();
}
