export * from './merkle.ts';
export * from './paths.ts';
