import {
  checkedSubject,
  fillSubject,
  own,
  SIGNAL_TYPE,
  templateValues,
  type Registration,
} from '@charter/charter';
import { compileSchema } from '@charter/connectors/definitions';
import { derivedFrom, Problem, type Draft } from '@charter/contracts';
import type { Applied } from '../catalogue/charters.ts';
import type { Delivery } from './deliveries.ts';

export interface Address {
  workspace: string;
  source: string;
}

const LONGEST_ID = 200;
const validators = new WeakMap<object, ReturnType<typeof compileSchema>>();

export function signalIdOf({ workspace, source }: Address, delivery: string): string {
  return `sig_${derivedFrom(24, workspace, source, delivery)}`;
}

function misfitOf(schema: Record<string, unknown>, data: unknown): string | undefined {
  let validate = validators.get(schema);
  if (!validate) validators.set(schema, (validate = compileSchema(schema, 'Its schema')));
  if (validate(data)) return undefined;
  const { instancePath = '', message = 'is invalid' } = validate.errors?.[0] ?? {};
  return `data${instancePath.slice(0, 200)} ${message}`;
}

/** The version that the sender names, or else the newest that fits. */
function versionOf(type: string, { schemas }: Registration, { data, version }: Delivery): number | undefined {
  const known = Object.entries(schemas ?? {}).reverse();
  if (known.length === 0) return undefined;
  const [newest, ...older] = known.filter(([number]) => number === (version ?? number));
  if (!newest)
    throw new Problem('invalid', `${type} has only the versions ${Object.keys(schemas ?? {}).join(', ')}.`);
  const fitting = [newest, ...older].find(([, schema]) => !misfitOf(schema, data));
  if (fitting) return Number(fitting[0]);
  throw new Problem(
    'invalid',
    `This does not fit version ${newest[0]} of ${type}: ${misfitOf(newest[1], data)}.`,
  );
}

/** Checks a redacted delivery against its registration, if it has one, and gives the event that records it. */
export function fileSignal(
  applied: Applied,
  { workspace, source }: Address,
  id: string,
  delivery: Delivery,
): Draft<'signal.received'> {
  const { data, attributes, echo } = delivery;
  const type = `${source}.${delivery.type}`;
  if (!SIGNAL_TYPE.test(type))
    throw new Problem('invalid', 'A type may have up to 300 letters, digits and the marks . : / @ + _ -');
  const registration = own(own(applied.charter.workspaces, workspace)?.signals ?? {}, type);
  if (registration?.retired)
    throw new Problem('conflict', `The charter has retired ${type}, so no more are taken. Stop sending it.`);
  const version = registration && versionOf(type, registration, delivery);
  const subject = registration?.subject
    ? fillSubject(registration.subject, templateValues(data, { id, type, source, attributes }))
    : checkedSubject(delivery.subject ?? `source:${source}`);
  const principal = `source:${source}`;
  return {
    type: 'signal.received',
    by: { workspace, principal, actor: principal },
    content: { data, attributes },
    facts: {
      id,
      source,
      type,
      delivery: delivery.id.slice(0, LONGEST_ID),
      subject,
      occurredAt: delivery.occurredAt,
      version,
      charter: applied.version,
      applied: applied.revision,
      echo,
    },
  };
}
