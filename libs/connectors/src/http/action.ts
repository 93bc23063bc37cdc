import { Problem } from '@charter/contracts';
import qs from 'qs';
import type { Action, Binding } from '../catalogue.ts';
import type { Args, Attempt } from '../connector.ts';
import type { ActionSpec } from '../definitions/schema.ts';
import { fillJson, fillPath, templateNames } from '../definitions/template.ts';
import { withQuery } from './credentials.ts';
import type { Call, Service } from './service.ts';

/** Leaves room for clocks that differ, so that a key is never trusted after the service has forgotten it. */
const KEY_LIFETIME_USED = 0.9;

const only = (args: Args, keep: (name: string) => boolean): Args =>
  Object.fromEntries(Object.entries(args).filter(([name]) => keep(name)));

/** The request that a definition makes of these arguments. `reserved` names query parameters that are ours. */
function callFor(spec: ActionSpec, args: Args, reserved: string[] = []): Call {
  const [method, target] = spec.request!.split(/ (.*)/) as [string, string];
  const filled = templateNames(target);
  const rest = only(args, (name) => !filled.includes(name));
  const bodiless = method === 'GET' || method === 'HEAD';
  const inQuery = (name: string): boolean => bodiless || (spec.query?.includes(name) ?? false);

  const query = only(rest, inQuery);
  const fixed = [...new URLSearchParams(target.split('?')[1]).keys(), ...reserved, '_method'];
  const clash = Object.keys(query).find((name) => fixed.includes(name.replace(/\[.*/s, '')));
  if (clash) throw new Problem('invalid', `"${clash}" is set by the integration and cannot be an argument.`);
  const path = withQuery(fillPath(target, args), qs.stringify(query, { arrayFormat: 'repeat' }));

  const body = spec.body === undefined ? only(rest, (name) => !inQuery(name)) : fillJson(spec.body, args);
  if (bodiless || body === undefined || (method === 'DELETE' && JSON.stringify(body) === '{}'))
    return { method, path };
  return spec.encoding === 'form'
    ? {
        method,
        path,
        headers: { 'content-type': 'application/x-www-form-urlencoded' },
        body: qs.stringify(body),
      }
    : { method, path, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
}

/** Binds an action to the one request that its definition describes. */
export function bindRequest(service: Service, args: Args, action: Action, reserved?: string[]): Binding {
  const { spec, definition, timeout } = action;
  const call = callFor(spec, args, reserved);
  const { idempotency } = spec;
  const send: Binding['send'] = ({ id }: Attempt) => {
    const headers = idempotency && id ? { ...call.headers, [idempotency.header]: id } : call.headers;
    return service.send({ ...call, headers }, definition.effect, Date.now() + timeout);
  };
  if (!idempotency) return { send };
  return {
    send,
    async settle(attempt) {
      if (attempt.readOnly) return undefined;
      if (Date.now() - attempt.sentAt > idempotency.hours * 3_600_000 * KEY_LIFETIME_USED) return undefined;
      // A refusal now may be about this second request alone, so only success says anything of the first.
      const outcome = await send(attempt);
      return outcome.outcome === 'done' ? outcome : undefined;
    },
  };
}
