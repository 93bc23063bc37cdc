import type { Client, Input, Output, VerbKey } from '@charter/client';
import type { Command } from 'commander';
import type { Credentials } from '../login/credentials.ts';

export interface Call<Key extends VerbKey> {
  input: Input<Key>;
  client: Client;
  credentials: Credentials;
  command: Command;
}

/** Where a verb's command departs from the generated one. The steps run in this order, and each is optional. */
export interface Handling<Key extends VerbKey> {
  /** Input fields that get no generated option. */
  omit?: readonly string[];
  /** Adds arguments and options. */
  extend?(command: Command): void;
  /** Input fields that come from elsewhere. */
  gather?(call: Call<Key>): Promise<Partial<Input<Key>>>;
  /** What a person is asked to confirm, in place of the input's fields. */
  subject?(call: Call<Key>): Promise<string>;
  /** Replaces every later step, and gives the exit code. Undefined leaves the call to them after all. */
  takeOver?(call: Call<Key>): Promise<number> | undefined;
  send?(call: Call<Key>): Promise<Output<Key>>;
  /** The columns of a list. */
  columns?: readonly string[];
  render?(output: Output<Key>, call: Call<Key>): string;
  /** What to do next, for standard error. */
  advice?(output: Output<Key>, call: Call<Key>): string | undefined;
  exitCode?(output: Output<Key>): number;
}
