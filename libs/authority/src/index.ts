export * from './assess.ts';
export * from './chain.ts';
export * from './control.ts';
export * from './evolve-tree.ts';
export * from './standing.ts';
export * from './tallies.ts';
export * from './tree.ts';
export * from './call-digest.ts';
export { canDeliberate } from './triage.ts';
