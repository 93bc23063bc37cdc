// The package ships a generated equivalent of this file, so that its users need neither zod nor our contracts.
import type { InputOf, OutputOf, verbs } from '@charter/contracts';

export type VerbKey = keyof typeof verbs;
export type Input<Key extends VerbKey> = InputOf<(typeof verbs)[Key]>;
export type Output<Key extends VerbKey> = OutputOf<(typeof verbs)[Key]>;
