import type { Charter } from '@charter/charter';
import type { Connected } from '@charter/contracts';

/** For each workspace, who connected each of its integrations. */
export type Connections = ReadonlyMap<string, ReadonlyMap<string, Connected>>;

export function reconnect(before: Connections, charter: Charter, applied: Connected['first']): Connections {
  const within = (workspace: string, name: string, digest: string): Connected => {
    const known = before.get(workspace)?.get(name);
    if (!known) return { digest, first: applied };
    return known.digest === digest ? known : { digest, first: known.first, changed: applied };
  };
  return new Map(
    Object.entries(charter.workspaces).map(([workspace, { integrations }]) => [
      workspace,
      new Map(
        Object.entries(integrations).map(([name, { digest }]) => [name, within(workspace, name, digest)]),
      ),
    ]),
  );
}
