import type { QueueItem, Settlement } from '@charter/contracts';
import { useState, type ReactNode } from 'react';
import { person } from '../format.ts';
import { to } from '../routing.ts';
import { Command } from '../ui/dialog.tsx';
import { Code, Text } from '../ui/text.tsx';
import type { Outcome } from './decision.tsx';
import { kindOf, wordingOf } from './wording.ts';

interface ChoicesProps {
  item: QueueItem;
  onSettled: (outcome: Outcome) => void;
}

const TITLES = {
  approved: 'Approved',
  rejected: 'Rejected',
  counted: 'Your approval is counted, and more are needed',
};

function whoDecides({ approvers, quorum, approvedBy = [] }: QueueItem): string {
  const roles = approvers
    .map((any) => any.map((role) => role.replace(/^\w+:/, '')).join(' or '))
    .join(', and ');
  const given = approvedBy.length > 0 ? `: ${approvedBy.map(person).join(', ')}` : '';
  return `For ${roles}${quorum ? `. ${approvedBy.length} of ${quorum} approvals${given}` : ''}`;
}

export function Choices({ item, onSettled }: ChoicesProps): ReactNode {
  return (
    <footer className="choices">
      {kindOf(item.id) === 'act' ? (
        <Resolving {...{ item, onSettled }} />
      ) : (
        <Settling {...{ item, onSettled }} />
      )}
      <span className="muted small push">
        <Text>{whoDecides(item)}</Text>
      </span>
    </footer>
  );
}

function Settling({ item, onSettled }: ChoicesProps): ReactNode {
  const { approve, reject, note } = wordingOf(item);
  const common = {
    input: (reason?: string) => ({ id: item.id, reason }),
    onDone: (settlement: Settlement) => onSettled({ ...settlement, title: TITLES[settlement.state] }),
    children: <Text>{item.summary}</Text>,
  };
  const reason = item.session ? 'A reason, which the agent receives' : 'A reason, for the record';
  return (
    <>
      <Command
        {...common}
        verb="approve"
        label={approve}
        title={`${approve}?`}
        field={{ label: note, required: kindOf(item.id) === 'qst' }}
        shortcut="a"
        look="primary"
      />
      <Command
        {...common}
        verb="reject"
        label={reject}
        title={`${reject}?`}
        field={{ label: reason }}
        shortcut="r"
        look="danger"
      />
      {item.kind === 'approval' && item.action && <AlwaysAllow item={item} />}
    </>
  );
}

function AlwaysAllow({ item: { id, agent, permission } }: { item: QueueItem }): ReactNode {
  const [proposal, setProposal] = useState<string>();
  return proposal ? (
    <a className="link" href={to('queue', proposal, { all: 'true' })}>
      Proposed to always allow
    </a>
  ) : (
    <Command
      verb="always"
      input={() => ({ id })}
      label="Always allow"
      title="Propose to always allow this?"
      shortcut="l"
      look="quiet"
      onDone={(made) => setProposal(made.id)}
    >
      An executive decides whether <Text>{agent}</Text> may use <Code>{permission}</Code> without asking. This
      call still waits for your answer.
    </Command>
  );
}

/** An action whose outcome is unknown is settled by looking at the other system. */
function Resolving({ item: { id }, onSettled }: ChoicesProps): ReactNode {
  return [true, false].map((done) => {
    const label = done ? 'It happened' : 'It did not happen';
    return (
      <Command
        key={label}
        verb="resolve"
        input={(reason) => ({ id, done, reason })}
        label={label}
        title={`${label}?`}
        field={{ label: 'What you found (optional)' }}
        onDone={({ state }) => onSettled({ title: `Recorded as ${state}` })}
      >
        Look in the other system first. This only records what you found there.
      </Command>
    );
  });
}
