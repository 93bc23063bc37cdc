// A reader such as `head` may leave early, which is no fault of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const [word, ...rest] = process.argv.slice(2);

// Not awaited at the top level: the chunks that load later import from this one, and would wait for it.
if (word === 'hook' && !rest.includes('--help')) {
  // It runs before each of a coding agent's tools, so it loads nothing else. Only this exit code blocks one.
  import('./harness/hook.ts')
    .then(({ hook }) => hook(rest))
    .catch((error: unknown) => {
      console.error(error);
      process.exit(2);
    });
} else {
  import('./program.ts')
    .then(({ buildProgram }) => buildProgram(word))
    .then((program) => program.parseAsync())
    .catch(async (error: unknown) => {
      process.exitCode = (await import('./report.ts')).report(error);
    });
}
