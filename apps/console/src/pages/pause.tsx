import type { ReactNode } from 'react';
import { useStatus } from '../api.ts';
import { Command } from '../ui/dialog.tsx';

/** Pauses or resumes one agent, or with none the whole workspace. */
export function PauseSwitch({
  agent,
  paused,
  quiet,
}: {
  agent?: string;
  paused: boolean;
  quiet?: boolean;
}): ReactNode {
  const workspace = useStatus().data?.workspace;
  const word = paused ? 'Resume' : 'Pause';
  return (
    <Command
      // If someone else switches it meanwhile, an open dialog closes, and does not turn into its opposite.
      key={word}
      verb={paused ? 'resume' : 'pause'}
      input={(reason) => ({ agent, reason })}
      label={`${word} ${agent ? 'agent' : 'workspace'}`}
      title={`${word} ${agent ?? `the workspace ${workspace}`}?`}
      field={{ label: 'A reason (optional)' }}
      look={quiet ? 'quiet' : undefined}
    >
      {paused
        ? 'Its sessions can act again at once.'
        : 'All its sessions stop acting at once. They stay alive, and can act again when it is resumed.'}
    </Command>
  );
}
