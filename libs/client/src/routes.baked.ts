import { verbs } from '@charter/contracts';
import type { Route } from './wire.ts';

export const routes: Record<string, Route> = Object.fromEntries(
  Object.entries(verbs).map(([key, { method, path }]) => [key, { method, path }]),
);
