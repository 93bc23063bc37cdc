// Reads "+ TASK" and "- TASK" lines from its parent, and carries out what is left when the parent is gone.
import { rm } from 'node:fs/promises';
import { createInterface } from 'node:readline';

const open = new Set();
for await (const line of createInterface({ input: process.stdin }))
  if (line.startsWith('+')) open.add(line.slice(2));
  else open.delete(line.slice(2));

const tasks = [...open].map((task) => JSON.parse(task));
await Promise.allSettled(
  tasks.filter(({ pid }) => pid).map(async ({ pid, signal }) => process.kill(pid, signal)),
);
for (const { dir } of tasks) if (dir) await rm(dir, { recursive: true, force: true, maxRetries: 10 });
