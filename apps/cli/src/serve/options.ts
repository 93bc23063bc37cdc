import { InvalidArgumentError } from 'commander';

export interface ServeOptions {
  dir: string;
  data?: string;
  port: number;
  host: string;
}

export function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

/** An empty host would mean every interface, and an empty folder the current one. */
export function filled(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It cannot be empty.');
  return text;
}
