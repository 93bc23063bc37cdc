import { STARTER_CONSTITUTION } from '@charter/constitution';
import type { Files } from './charter.ts';
import { CHARTER_FILE } from './layout.ts';
import { RULE_TESTS, STARTER_TESTS } from './starter-tests.ts';

/** A small charter that works as it is, with no account, network or set-up. */
export function starterFiles({ exampleServer }: { exampleServer: readonly string[] }): Files {
  const command = exampleServer.map((word) => JSON.stringify(word)).join(', ');
  return {
    [CHARTER_FILE]: `# Who may do what. After an edit, run "charter check", then "charter apply".
org: example

# Rename these after your own people. "charter token create NAME" gives one a token.
members:
  owner: { tier: executive } # changes this charter; the first start signs you in as this member
  reviewer: { tier: manager } # approves and rejects actions
  developer: { tier: maker } # spawns the agents that name them

# The systems that agents act on. Charter calls them, so agents hold no credentials.
integrations:
  notes:
    kind: mcp # a small notebook that comes with Charter; any MCP server fits here
    command: [${command}]
    actions: # the permission that each tool needs; {name} is filled from its arguments
      list_notes: { permission: "list:notes" }
      read_note: { permission: "read:{name}" }
      write_note: { permission: "write:{name}" }

agents:
  assistant:
    spawnable_by: [developer] # besides managers and executives
    # What no rule allows is denied. The order of the rules never matters.
    permissions:
      # Reading needs nobody, and may be passed on to a session that this one spawns.
      - { allow: "notes:list:*", mode: auto, delegatable: true }
      - { allow: "notes:read:*", mode: auto, delegatable: true }
      # What it may "charter remember" and "charter recall".
      - { allow: "memory:*:project/*", mode: auto }
      # Each write waits in "charter queue" for a manager or an executive.
      - { allow: "notes:write:*", mode: approve }
      # A deny always wins. Nobody can approve a way round it.
      - { deny: "notes:*:private" }

${RULE_TESTS}`,
    ...STARTER_CONSTITUTION,
    ...STARTER_TESTS,
  };
}
