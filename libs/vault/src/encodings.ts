/** Anything shorter turns up in ordinary text by chance. */
export const MIN_SECRET_LENGTH = 8;

const hex = (character: string, width: number): string =>
  character.charCodeAt(0).toString(16).padStart(width, '0');

/** The ways that another system may write a value when it echoes it. */
export function formsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const digits = bytes.toString('hex');
  const encoded = [...urlForms(value.toWellFormed()), ...jsonForms(value), ...base64Forms(bytes)];
  const forms = [...encoded, digits, digits.toUpperCase()].filter((form) => form.length >= MIN_SECRET_LENGTH);
  return [...new Set([value, ...forms])];
}

/** Libraries disagree on which characters to escape, on `+` for a space, and on the case of the digits. */
function urlForms(value: string): string[] {
  const component = encodeURIComponent(value);
  const strict = component.replace(/[!'()*]/g, (character) => `%${hex(character, 2).toUpperCase()}`);
  return [
    component,
    encodeURIComponent(component),
    encodeURI(value),
    strict,
    strict.replaceAll('%2F', '/'),
    strict.replaceAll('%20', '+'),
    new URLSearchParams({ '': value }).toString().slice(1),
  ].flatMap((form) => [form, form.replace(/%[0-9A-F]{2}/g, (escape) => escape.toLowerCase())]);
}

/** Besides what JSON requires, some writers escape slashes, HTML's characters, or all that is not ASCII. */
function jsonForms(value: string): string[] {
  const quote = (text: string): string => JSON.stringify(text).slice(1, -1);
  const plain = quote(value);
  const escape = (pattern: RegExp): string =>
    plain.replace(pattern, (character) => `\\u${hex(character, 4)}`);
  const ascii = escape(/[^ -~]/g);
  return [
    plain,
    ascii,
    plain.replaceAll('/', '\\/'),
    ascii.replaceAll('/', '\\/'),
    escape(/[<>&]/g),
    escape(/[<>&=']/g),
    plain.replace(/[<>&'+]|[^ -~]/g, (character) => `\\u${hex(character, 4).toUpperCase()}`),
  ].flatMap((form) => [form, quote(form)]);
}

/** Inside longer base64 a value can start at three offsets. Each form is the part that it alone decides. */
function base64Forms(bytes: Buffer): string[] {
  const inner = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  return [bytes.toString('base64'), ...inner].flatMap((form) => [
    form,
    encodeURIComponent(form),
    form.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', ''),
  ]);
}
