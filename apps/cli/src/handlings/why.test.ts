import { expect, test } from '@jest/globals';
import { asMermaid, asTree } from './why.ts';

const graph = {
  nodes: [
    { id: 'a', type: 'action', label: 'write"] x' },
    { id: 's', type: 'session', label: 'Tidy\nup' },
    { id: 'g', type: 'grant', label: 'g' },
    { id: 'o', type: 'outcome', label: 'ok', details: { note: 'It held' } },
  ],
  edges: [
    { from: 'a', to: 's', type: 'performed-by' },
    { from: 'a', to: 'g', type: 'authorised-by' },
    { from: 'g', to: 's', type: 'held-by' },
    { from: 'o', to: 'a', type: 'about' },
  ],
};

test('the tree draws every edge once, and each record in full once', () => {
  expect(asTree(graph).split('\n')).toEqual([
    'action write"] x (a)',
    '├─ performed-by → session Tidy\\nup (s)',
    '├─ authorised-by → grant g',
    '│  └─ held-by → s',
    '└─ ← about outcome ok: It held (o)',
  ]);
});

test('the tree ends with the trace id of the record that was asked about', () => {
  const nodes = [{ id: 'a', type: 'action', trace: 'a1b2' }];
  expect(asTree({ nodes, edges: [] })).toBe('action a\nTrace: a1b2');
});

test('labels stay text in a Mermaid diagram', () => {
  expect(asMermaid(graph)).toContain('n0["action write#34;#93; x (a)"]');
  expect(asMermaid(graph)).toContain('n3 -->|"about"| n0');
});
