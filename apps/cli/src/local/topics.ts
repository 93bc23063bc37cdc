import type { Command } from 'commander';

/** Every command under its topic, in the order of `charter --help` and of the reference. */
const TOPICS: Record<string, string> = {
  'Get started': 'demo init serve connect console doctor',
  'Decide what waits for you': 'brief queue show approve reject always resolve done expected',
  'Change the rules': 'check plan apply pull test versions schema',
  'See what happened': 'actions why outcome sessions agents usage statistics',
  'Start and stop agents': 'spawn end pause resume follow steer shadow',
  'Act as an agent': 'status permissions can find catalogue do wait request ask concern answer prompt',
  'Serve a coding agent': 'mcp hook screen',
  'Remember and recall': 'remember recall memories memory correct forget',
  'Follow signals and work': 'signals signal impact work suggest prioritise record records review metrics',
  'Learn, and earn trust':
    'trust proposals patch preview propose backtest postmortem learn experiment import progress',
  'Read the constitution': 'values heuristics axioms history drift',
  'Use the dialectic': 'deliberate deliberation dispute triage genuineness models',
  'Prove and erase': 'audit receipt verify erase',
  'Manage access': 'login logout token member secret integrations',
  Operate: 'backup restore recover rebuild keys log cluster completion',
};

export const NO_TOPIC = 'Other:';

/** What each word is for that only holds other commands. */
const GROUPS: Record<string, string> = {
  audit: 'Take evidence that can be verified offline',
  cluster: 'Prepare a deployment to Compose or Kubernetes',
  experiment: 'Test whether a heuristic is still needed',
  keys: 'Manage the keys that encrypt and sign',
  log: 'Move the event log to another store',
  member: "Cut off a person's access",
  memory: 'Work with one memory',
  secret: 'Manage the credentials that Charter holds',
  token: "Manage members' tokens",
};

/** Sorts the commands under their topics. One that has none comes last, and the reference refuses it. */
export function arrangeByTopic(program: Command): void {
  const places = Object.entries(TOPICS).flatMap(([topic, names]) =>
    names.split(' ').map((name) => ({ name, topic })),
  );
  const placeOf = (command: Command): number => {
    const index = places.findIndex(({ name }) => name === command.name());
    return index < 0 ? places.length : index;
  };
  // Commander lists headings and commands in the order of this array.
  (program.commands as Command[]).sort((a, b) => placeOf(a) - placeOf(b));
  for (const command of program.commands) {
    const topic = places[placeOf(command)]?.topic;
    command.helpGroup(topic ? `${topic}:` : NO_TOPIC);
    const purpose = GROUPS[command.name()];
    const inside = command.commands.map((child) => child.name()).join(', ');
    if (purpose) command.description(purpose).summary(`${purpose}: ${inside}`);
  }
  program.commandsGroup('Operate:').helpCommand(true);
  // Nearly every command has options, so the word would only push the descriptions aside.
  const help = program.createHelp();
  program.configureHelp({
    subcommandTerm: (command) => help.subcommandTerm(command).replace(' [options]', ''),
  });
}
