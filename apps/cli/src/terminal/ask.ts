import { openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { isatty, ReadStream, WriteStream } from 'node:tty';
import { EXIT, Failure } from '../exit.ts';
import { visible } from './output.ts';

/** An agent may be running in the same account as the saved login, so no flag or pipe can answer for the person. */
export function requireTerminal(verb: string): void {
  if (isatty(0) || isatty(2)) return;
  throw new Failure(
    `Under a saved login, \`charter ${verb}\` asks for confirmation, and there is no terminal to ask at.\n` +
      'Run it at a terminal. In a script, set CHARTER_TOKEN.',
  );
}

export async function confirm(subject: string, question: string): Promise<void> {
  const input = isatty(0) ? process.stdin : new ReadStream(openSync('/dev/tty', 'r'));
  const output = isatty(2) ? process.stderr : new WriteStream(openSync('/dev/tty', 'w'));
  output.write(visible(`${subject}\n\n${question} [y/N] `));
  const lines = createInterface({ input, terminal: false });
  const answer = await new Promise<string>((resolve) => lines.once('line', resolve).once('close', resolve));
  lines.close();
  if (input !== process.stdin) input.destroy();
  if (!/^y(es)?$/i.test(answer?.trim())) throw new Failure('Not confirmed, so nothing was changed.');
}

/** Never an argument, which other users and the shell's history would see. */
export async function readSecret(what: string): Promise<string> {
  const value = isatty(0) ? await typed(what) : await piped(what);
  if (value === '') throw new Failure(`The ${what} is empty. Type it, or pipe it in.`, EXIT.usage);
  return value;
}

async function typed(what: string): Promise<string> {
  const { default: password } = await import('@inquirer/password');
  return password({ message: `Enter the ${what}:` }, { output: process.stderr });
}

export async function piped(what: string): Promise<string> {
  const bytes = await buffer(process.stdin);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/[\r\n]+$/, '');
  } catch {
    throw new Failure(`The ${what} is not UTF-8 text. Save it as UTF-8 and try again.`, EXIT.usage);
  }
}
