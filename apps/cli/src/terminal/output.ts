import { visible } from '@charter/plain-text';

export { oneLine, visible } from '@charter/plain-text';

/** The command's result. */
export function print(text: string): void {
  process.stdout.write(visible(text.endsWith('\n') ? text : `${text}\n`));
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, process.stdout.isTTY ? 2 : 0));
}

/** Anything else, kept out of the way of pipes. */
export function note(text: string): void {
  process.stderr.write(`${visible(text)}\n`);
}
