import type { ReactNode } from 'react';
import { Command } from '../ui/dialog.tsx';

/** Records how an action turned out, which the Trust Ladder and post-mortems go by. */
export function Verdict({ about }: { about: string }): ReactNode {
  return (
    <div className="cluster">
      <Command
        verb="outcome"
        input={(note) => ({ about, ok: true, note })}
        label="It went well"
        title="Record a good outcome?"
        field={{ label: 'What happened (optional)' }}
      >
        It counts towards a promotion of the agent.
      </Command>
      <Command
        verb="outcome"
        input={(note) => ({ about, ok: false, note })}
        label="It went wrong"
        title="Record a failure?"
        field={{ label: 'What happened (optional)' }}
        look="danger"
      >
        A post-mortem looks for a heuristic that would have stopped it, and a rule that was earned may be
        demoted.
      </Command>
    </div>
  );
}
