import { formsOf } from './encodings.ts';

const MARK = '[redacted]';
/** How much of each form the quick test looks for. */
const PREFIX = 12;
/** Short-lived tokens keep arriving, so those concealed longest ago are let go. */
const MAX_PAST_VALUES = 1_000;

/** Finds secrets in JSON values, as they are and in their common encodings. */
export class Redactor {
  /** The forms of each value, oldest first. */
  readonly #known = new Map<string, string[]>();
  #current: ReadonlySet<string> = new Set();
  #matcher: { suspect: RegExp; shortest: number; forms: string[] } | undefined;

  conceal(value: string): void {
    if (!value) return;
    const forms = this.#known.get(value);
    this.#known.delete(value);
    this.#known.set(value, forms ?? formsOf(value));
    if (forms) return;
    this.#matcher = undefined;
    if (this.#known.size > MAX_PAST_VALUES + this.#current.size) {
      this.#known.delete(this.#known.keys().find((known) => !this.#current.has(known))!);
    }
  }

  /** Conceals the secrets that are in force, which are never let go. Earlier ones stay concealed too. */
  concealCurrent(values: Iterable<string>): void {
    this.#current = new Set(values);
    for (const value of this.#current) this.conceal(value);
  }

  /** Gives the same object when it is clean, and otherwise a copy. */
  redact<T>(json: T): T {
    return this.#known.size === 0 ? json : (this.clean(json) as T);
  }

  contains(json: unknown): boolean {
    return !Object.is(this.redact(json), json);
  }

  private clean(value: unknown): unknown {
    if (typeof value === 'string') return this.cleanText(value);
    if (typeof value === 'number') {
      const digits = String(value);
      return this.cleanText(digits) === digits ? value : MARK;
    }
    if (typeof value !== 'object' || value === null) return value;
    return Array.isArray(value) ? this.cleanArray(value) : this.cleanObject(value);
  }

  private cleanArray(items: unknown[]): unknown[] {
    let copy: unknown[] | undefined;
    items.forEach((item, index) => {
      const cleaned = this.clean(item);
      if (!Object.is(cleaned, item)) (copy ??= [...items])[index] = cleaned;
    });
    return copy ?? items;
  }

  private cleanObject(object: object): object {
    let copy: [string, unknown][] | undefined;
    Object.keys(object).forEach((key, index) => {
      const value = (object as Record<string, unknown>)[key];
      const name = this.cleanText(key);
      const cleaned = this.clean(value);
      if (name !== key || !Object.is(cleaned, value))
        (copy ??= Object.entries(object))[index] = [name, cleaned];
    });
    return copy ? Object.fromEntries(copy) : object;
  }

  /** Overlapping finds merge, so that replacing one secret never leaves a piece of another. */
  private cleanText(text: string): string {
    const { suspect, shortest, forms } = (this.#matcher ??= matcherOf([...this.#known.values()].flat()));
    if (text.length < shortest || !suspect.test(text)) return text;

    const spans: [number, number][] = [];
    for (const form of forms) {
      let last: [number, number] | undefined;
      for (let at = text.indexOf(form); at !== -1; at = text.indexOf(form, at + 1)) {
        if (last && at < last[1]) last[1] = at + form.length;
        else spans.push((last = [at, at + form.length]));
      }
    }
    let result = '';
    let done = 0;
    for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
      if (start >= done) result += text.slice(done, start) + MARK;
      done = Math.max(done, end);
    }
    return result + text.slice(done);
  }
}

function matcherOf(forms: string[]): { suspect: RegExp; shortest: number; forms: string[] } {
  const prefixes = new Set(forms.map((form) => RegExp.escape(form.slice(0, PREFIX))));
  const shortest = forms.reduce((least, { length }) => Math.min(least, length), Infinity);
  return { suspect: new RegExp([...prefixes].join('|')), shortest, forms };
}
