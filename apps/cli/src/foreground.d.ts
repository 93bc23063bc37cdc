/** Runs a program on our terminal, passing signals on. Gives its exit code as a shell would report it. */
export function runInForeground(program: string, args: string[], env?: NodeJS.ProcessEnv): Promise<number>;
