export { noteReactions, placeBookmarks, type Bookmark } from './bookmarks.ts';
export { Changes } from './changes.ts';
export type { Prisma } from './generated/sqlite/client.ts';
export { Projection, type ProjectionDefinition } from './projection.ts';
export { Reaction, type ReactionDefinition } from './reaction.ts';
export { openReadModels, ReadModels } from './read-models.ts';
export { StoredSnapshots } from './stored-snapshots.ts';
export type { NewRow, Row, Table } from './tables.ts';
export { Follower } from './follower.ts';
