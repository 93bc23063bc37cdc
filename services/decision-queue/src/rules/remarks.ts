import { kindOf, sessionStreamOf, signalStreamOf } from '@charter/contracts';
import { recordStreamOf } from './beliefs.ts';

/** The key of a record's own content. What is said about the record is sealed under it, and so is erased with it. */
export function contentKeyOf(id: string): string {
  switch (kindOf(id)) {
    case 'ses':
    case 'act':
      return sessionStreamOf(id);
    case 'sig':
      return signalStreamOf(id);
    case 'wrk':
      return `work-${id}`;
    case 'qst':
    case 'cnc':
      return `question-${id}`;
    default:
      return recordStreamOf(id);
  }
}
