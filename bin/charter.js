#!/usr/bin/env node
if (Number.parseInt(process.versions.node) >= 24) {
  process.getBuiltinModule('node:module').enableCompileCache();
  await import('../dist/main.js');
} else {
  const { relaunch } = await import('../tools/node.mjs');
  await relaunch(import.meta.url);
}
