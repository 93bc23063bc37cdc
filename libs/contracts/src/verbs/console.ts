import { z } from 'zod';
import { time, verb } from './verb.ts';

export const console = verb({
  name: 'console',
  service: 'policy',
  summary: 'Get a link that signs a browser in to the console, once',
  examples: ['charter console'],
  method: 'POST',
  path: '/v1/console',
  callers: ['member'],
  confirm: true,
  input: z.strictObject({}),
  output: z.object({ url: z.string(), expires: time }),
});

export const dropToken = verb({
  name: 'token drop',
  service: 'policy',
  summary: 'Revoke the token that this request uses. The console signs out with it',
  examples: ['charter token drop'],
  method: 'DELETE',
  path: '/v1/token',
  callers: ['member'],
  confirm: true,
  input: z.strictObject({}),
  output: z.object({ id: z.string() }),
});
