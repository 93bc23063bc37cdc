export * from './checkpoint.ts';
export * from './keys.ts';
export * from './lines.ts';
export * from './merkle.ts';
export * from './paths.ts';
export * from './unsound.ts';
