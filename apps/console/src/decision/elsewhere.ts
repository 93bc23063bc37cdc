import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import { call, useStatus } from '../api.ts';
import { chooseWorkspace } from '../visitor.ts';

/** A link to a queue item names no workspace. If this one lacks the item, moves to the one that has it. */
export function useOtherWorkspaces(id: string, missing: boolean): { looking: boolean } {
  const status = useStatus().data;
  const others = status?.workspaces?.filter((name) => name !== status.workspace) ?? [];
  const { data: home, isLoading } = useQuery({
    queryKey: ['show', 'among', others, id],
    queryFn: () =>
      Promise.any(others.map((name) => call('show', { id }, name).then(() => name))).catch(() => null),
    enabled: missing && others.length > 0,
    gcTime: 0,
  });
  useEffect(() => void (missing && home && chooseWorkspace(home)), [missing, home]);
  return { looking: missing && (isLoading || !!home) };
}
