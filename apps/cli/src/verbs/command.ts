import { CharterError, type VerbKey } from '@charter/client';
import type { Command } from 'commander';
import { EXIT } from '../exit.ts';
import { handlingOf } from '../handlings/index.ts';
import { withExamples } from '../help.ts';
import { connect } from '../login/connect.ts';
import { chooseCredentials } from '../login/credentials.ts';
import { savedLogin } from '../login/saved.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { addArgument, addOption } from './fields.ts';
import type { Call, Handling } from './handling.ts';
import type { VerbSpec } from './spec.ts';

type AnyCall = Call<VerbKey>;
type AnyHandling = Handling<VerbKey>;

/** The command for `token create` is `create`, inside a `token` that its siblings share. */
function commandFor(program: Command, name: string): Command {
  return name
    .split(' ')
    .reduce(
      (parent, word) => parent.commands.find((child) => child.name() === word) ?? parent.command(word),
      program,
    );
}

async function confirmAtTerminal(verb: VerbSpec, handling: AnyHandling, call: AnyCall): Promise<void> {
  const { confirm } = await import('../terminal/ask.ts');
  const { record } = await import('../terminal/layout.ts');
  const { workspace } = call.command.opts<{ workspace?: string }>();
  const subject = (await handling.subject?.(call)) ?? record(call.input);
  const where = workspace ? `workspace ${workspace} of ${call.credentials.url}` : call.credentials.url;
  await confirm(subject, `${verb.summary}, on ${where}?`);
}

async function show(output: never, handling: AnyHandling, call: AnyCall): Promise<void> {
  const text =
    handling.render?.(output, call) ??
    (await import('../terminal/layout.ts')).layOut(output, handling.columns);
  if (text) print(text);
  const { next } = output as { next?: unknown };
  const advice = handling.advice?.(output, call);
  if (typeof next === 'string') note(`There are more. Repeat the command with --cursor ${next}`);
  if (advice) note(advice);
}

async function run(verb: VerbSpec, handling: AnyHandling, command: Command, input: object): Promise<number> {
  const { json, workspace } = command.opts<{ json?: true; workspace?: string }>();
  const credentials = chooseCredentials(process.env, savedLogin);
  const mustConfirm = verb.confirm && credentials.saved;
  if (mustConfirm) (await import('../terminal/ask.ts')).requireTerminal(verb.name);
  const call = { input, client: connect(credentials, workspace), credentials, command } as AnyCall;
  try {
    Object.assign(input, await handling.gather?.(call));
    if (mustConfirm) await confirmAtTerminal(verb, handling, call);
    const takenOver = handling.takeOver?.(call);
    if (takenOver) return await takenOver;
    const output = (await (handling.send?.(call) ?? call.client[verb.key](input as never))) as never;
    if (json) printJson(output);
    else await show(output, handling, call);
    return handling.exitCode?.(output) ?? EXIT.done;
  } catch (error) {
    if (!(error instanceof CharterError)) throw error;
    if (json) printJson(error.problem);
    if (error.code === 'unauthenticated') {
      error.message += credentials.saved
        ? '\nThat was your saved login. Run `charter login` with a current token.'
        : '\nThat was the token in CHARTER_TOKEN. Replace it with a current one.';
    }
    throw error;
  }
}

export async function addVerb(program: Command, verb: VerbSpec): Promise<void> {
  const handling = await handlingOf(verb.key);
  const command = withExamples(commandFor(program, verb.name).description(verb.summary), verb.examples);
  const fields = verb.fields.filter(({ name }) => !handling.omit?.includes(name));
  const positional = verb.positional.flatMap((name) => fields.filter((field) => field.name === name));
  const readers = [
    ...positional.map((field) => [field.name, addArgument(command, field)] as const),
    ...fields
      .filter((field) => !positional.includes(field))
      .map((field) => [field.name, addOption(command, field)] as const),
  ];
  handling.extend?.(command);
  command
    .option('--json', 'Print the reply as JSON')
    .option('--workspace <name>', 'Use this workspace instead of the default')
    .action(async () => {
      const input = Object.fromEntries(readers.map(([name, read]) => [name, read()]));
      process.exitCode = await run(verb, handling, command, input);
    });
}
