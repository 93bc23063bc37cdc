import { fillText } from '@charter/connectors/definitions';
import { LIMITS, Problem } from '@charter/contracts';

/** What a template reads: the body's own fields, and under `signal` what Charter knows of it. */
export function templateValues(data: unknown, signal: object): object {
  return { ...(typeof data === 'object' ? data : { data }), signal };
}

/** A subject is a permanent fact, so it must stay an identifier and not become a place for prose. */
export function checkedSubject(subject: string): string {
  if (
    subject.length > LIMITS.subjectLength ||
    !/^[\w.-]+:[^\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]+$/u.test(subject)
  ) {
    throw new Problem(
      'invalid',
      `A subject must be namespace:id, on one line of at most ${LIMITS.subjectLength} characters.`,
    );
  }
  return subject;
}

export function fillSubject(template: string, values: object): string {
  return checkedSubject(fillText(template, values));
}
