import { Argument, InvalidArgumentError, Option, type Command } from 'commander';
import type { Field } from './spec.ts';
import { jsonIn, numberIn } from './values.ts';

/** Gives the field's value once the command line is parsed. */
type Reader = () => unknown;

const PLACEHOLDER = { text: 'text', number: 'number', json: 'json', flag: 'true|false' };

function parse({ kind }: Field, text: string): unknown {
  if (kind === 'text') return text;
  const value = kind === 'number' ? numberIn(text) : jsonIn(text);
  if (value !== undefined) return value;
  throw new InvalidArgumentError(
    kind === 'number' ? 'It must be a number.' : `It must be JSON, such as '{"a":1}'.`,
  );
}

function parserFor(field: Field): (text: string, earlier: unknown) => unknown {
  return (text, earlier) => {
    if (field.repeated) return [...((earlier as unknown[] | undefined) ?? []), parse(field, text)];
    if (earlier !== undefined) throw new InvalidArgumentError('It may be given only once.');
    return parse(field, text);
  };
}

/** The server fills defaults in; here they are only described. */
function describe({ description, repeated, required, default: fallback }: Field): string {
  const remarks = [
    required && 'required',
    repeated && 'may be repeated',
    fallback !== undefined && typeof fallback !== 'object' && `default: ${String(fallback)}`,
  ].filter(Boolean);
  return remarks.length > 0 ? `${description} (${remarks.join(', ')})`.trim() : description;
}

function flagOf({ name, repeated }: Field): string {
  const singular = repeated ? name.replace(/ies$/, 'y').replace(/(?<!s)s$/, '') : name;
  return singular.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

export function addArgument(command: Command, field: Field): Reader {
  const name = field.repeated ? `${field.name}...` : field.name;
  const argument = new Argument(field.required ? `<${name}>` : `[${name}]`, field.description);
  const index = command.registeredArguments.length;
  command.addArgument(field.choices ? argument.choices(field.choices) : argument.argParser(parserFor(field)));
  return () => command.processedArgs[index];
}

/** A flag that must be answered, or that is on unless told otherwise, also gets a `--not-` form. */
function addFlag(command: Command, field: Field): Reader {
  const flag = flagOf(field);
  const yes = new Option(`--${flag}`, field.description);
  const no = new Option(`--not-${flag}`, `The opposite of --${flag}`).conflicts(yes.attributeName());
  command.addOption(yes);
  if (field.required || field.default === true) command.addOption(no);
  return () => {
    if (command.getOptionValue(yes.attributeName())) return true;
    if (command.getOptionValue(no.attributeName())) return false;
    return field.required ? command.error(`error: give either --${flag} or --not-${flag}`) : undefined;
  };
}

export function addOption(command: Command, field: Field): Reader {
  if (field.kind === 'flag') return addFlag(command, field);
  const option = new Option(`--${flagOf(field)} <${PLACEHOLDER[field.kind]}>`, describe(field));
  option.makeOptionMandatory(field.required);
  command.addOption(field.choices ? option.choices(field.choices) : option.argParser(parserFor(field)));
  return () => command.getOptionValue(option.attributeName());
}
