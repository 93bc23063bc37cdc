import type { Row } from '@charter/read-models';

export const SEARCHED = {
  id: true,
  at: true,
  action: true,
  permission: true,
  agent: true,
  owner: true,
} as const;
type Searched = Pick<Row<'Action'>, keyof typeof SEARCHED>;

/** Every word must be there, in any case. Arguments are erasable, so no index holds them and they are not searched. */
export function holding(search: string): (row: Searched) => boolean {
  const words = search.toLowerCase().split(/\s+/);
  return ({ id, action, permission, agent, owner }) => {
    const text = `${action} ${permission} ${agent} ${owner}`.toLowerCase();
    return id === search || words.every((word) => text.includes(word));
  };
}
