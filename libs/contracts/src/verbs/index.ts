export { act, actions, catalogue, resolve, wait } from './actions.ts';
export * from './administration.ts';
export { approve, queue, rebuild, reject, show, why } from './decisions.ts';
export * from './constitution.ts';
export * from './sessions.ts';
export * from './models.ts';
export { screen } from './harness.ts';
export * from './integrations.ts';
export * from './usage.ts';
