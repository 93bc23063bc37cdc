import type { Command } from 'commander';

/** Each asks `charter complete` at every tab, so none goes out of date. With no answer, the shell offers files. */
export const COMPLETION_SCRIPTS = {
  bash: `_charter() {
  local IFS=$'\\n'
  COMPREPLY=($(charter complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1))
}
complete -o default -F _charter charter`,
  zsh: `#compdef charter
_charter() {
  local -a found
  found=(\${(f)"$(charter complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=(\${found/$'\\t'/:})
  if (( $#found )); then _describe charter found; else _files; fi
}
if [[ $funcstack[1] == _charter ]]; then _charter "$@"; else compdef _charter charter; fi`,
  fish: `function __charter_complete
  set -l current (commandline -ct)
  charter complete -- (commandline -opc)[2..] "$current" 2>/dev/null | string match -r '.+'
  or __fish_complete_path "$current"
end
complete -c charter -f -a '(__charter_complete)'`,
};

type Candidate = [word: string, meaning: string];

const plain = (choices: readonly string[] = []): Candidate[] => choices.map((choice) => [choice, '']);

function candidates(command: Command, before: readonly string[], current: string, given = 0): Candidate[] {
  const help = command.createHelp();
  const [word, ...rest] = before;
  if (word === undefined) {
    if (current.startsWith('-'))
      return help
        .visibleOptions(command)
        .flatMap(({ long, description }) => (long ? [[long, description]] : []));
    const children = help.visibleCommands(command);
    if (children.length === 0) return plain(command.registeredArguments[given]?.argChoices);
    return children.map((child) => [child.name(), help.subcommandDescription(child)]);
  }
  // What follows belongs to the program that `spawn` runs.
  if (word === '--') return [];
  const child = command.commands.find((each) => each.name() === word);
  if (child) return candidates(child, rest, current);
  if (!word.startsWith('-')) return candidates(command, rest, current, given + 1);
  const option = command.options.find(({ long }) => long === word);
  if (!option?.required) return candidates(command, rest, current, given);
  return rest.length === 0 ? plain(option.argChoices) : candidates(command, rest.slice(1), current, given);
}

/** `words` follow `charter`, and the last is being typed. Gives one line for each: the word, a tab, its meaning. */
export function completions(program: Command, words: readonly string[]): string[] {
  const current = words.at(-1) ?? '';
  return candidates(program, words.slice(0, -1), current)
    .filter(([word]) => word.startsWith(current))
    .map((candidate) => candidate.filter(Boolean).join('\t'));
}
