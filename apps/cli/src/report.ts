import { CharterError } from '@charter/client';
import { CommanderError } from 'commander';
import { EXIT, Failure } from './exit.ts';
import { note } from './terminal/output.ts';

const EXIT_BY_CODE: Record<string, number> = { invalid: EXIT.usage, forbidden: EXIT.denied };

/** Tells the user what went wrong, and gives the exit code. */
export function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  note(`charter: ${error instanceof Error ? error.message : String(error)}`);
  if (error instanceof Failure) return error.exitCode;
  if (error instanceof CharterError) return EXIT_BY_CODE[error.code] ?? EXIT.failed;
  return EXIT.failed;
}
