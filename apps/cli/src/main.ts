import { buildProgram } from './program.ts';
import { report } from './report.ts';

// A reader such as `head` may leave early, which is no fault of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

// Not awaited at the top level: the chunks that load later import from this one, and would wait for it.
buildProgram(process.argv[2])
  .then((program) => program.parseAsync())
  .catch((error: unknown) => {
    process.exitCode = report(error);
  });
