export type * from './charter.ts';
export { own } from './charter.ts';
export { type Fault, formatFaults } from './fault.ts';
export { readFolder, writeFolder } from './folder.ts';
export { hashFiles } from './layout.ts';
export { parseCharter } from './parse.ts';
export { charterJsonSchema } from './schema/index.ts';
export { starterFiles } from './starter.ts';
