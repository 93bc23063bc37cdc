export const EXIT = { done: 0, failed: 1, usage: 2, denied: 3, needsApproval: 4 } as const;

/** Ends the command with a message that says what to do next. */
export class Failure extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT.failed) {
    super(message);
    this.exitCode = exitCode;
  }
}
