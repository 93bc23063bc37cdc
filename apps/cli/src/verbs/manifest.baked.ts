import type { VerbKey } from '@charter/client';
import { verbs, type Verb } from '@charter/contracts';
import { describeVerb, type VerbSpec } from './spec.ts';

export const manifest: VerbSpec[] = Object.entries(verbs as unknown as Record<VerbKey, Verb>)
  .map(([key, verb]) => describeVerb(key as VerbKey, verb))
  .sort((a, b) => (a.name < b.name ? -1 : 1));
