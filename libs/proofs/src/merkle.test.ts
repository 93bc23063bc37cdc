import { hash } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { cover, Frontier, leafHash, rootOfLeaves } from './merkle.ts';
import { consistencyProof, inclusionProof, provesConsistency, provesInclusion } from './paths.ts';

const sha = (...parts) => hash('sha256', Buffer.concat(parts.map((part) => Buffer.from(part))), 'buffer');

/** The recursive definition, to compare with. */
function treeHash(entries) {
  if (entries.length < 2) return entries.length === 0 ? sha('') : sha([0], entries[0]);
  const split = 2 ** Math.ceil(Math.log2(entries.length) - 1);
  return sha([1], treeHash(entries.slice(0, split)), treeHash(entries.slice(split)));
}

const entries = Array.from({ length: 300 }, (_, index) => `entry ${index}`);
const leaves = entries.map(leafHash);
const head = (size) => ({ size, root: rootOfLeaves(leaves.slice(0, size)) });
const subtrees = ({ level, index }) =>
  rootOfLeaves(leaves.slice(index * 2 ** level, (index + 1) * 2 ** level));
const sizes = fc
  .integer({ min: 1, max: leaves.length })
  .chain((size) => fc.tuple(fc.constant(size), fc.nat(size - 1)));
const holds = (check) =>
  fc.assert(
    fc.asyncProperty(sizes, async ([size, index]) => check(size, index)),
    { seed: 6962, numRuns: 60 },
  );
const spoilt = (proof) => [
  [...proof, leaves[0]],
  ...proof.flatMap((_, at) => [proof.with(at, leafHash('x')), proof.toSpliced(at, 1)]),
];

describe('the Merkle tree', () => {
  test('has the root that RFC 6962 defines', () => {
    for (let size = 0; size < 70; size++)
      expect(head(size).root).toBe(treeHash(entries.slice(0, size)).toString('base64url'));
  });

  test('has the same root when a run of leaves is given as subtrees', () =>
    holds((size, from) => {
      const frontier = new Frontier();
      for (const leaf of leaves.slice(0, from)) frontier.push(leaf);
      for (const subtree of cover(from, size)) frontier.push(subtrees(subtree), subtree.level);
      expect(frontier.root()).toBe(head(size).root);
    }));

  test('proves each leaf, and no other', () =>
    holds(async (size, index) => {
      const [proof, tree] = [await inclusionProof(subtrees, index, size), head(size)];
      expect(provesInclusion(proof, leaves[index], index, tree)).toBe(true);
      expect(provesInclusion(proof, leaves[index], index + 1, tree)).toBe(false);
      expect(provesInclusion(proof, leafHash('x'), index, tree)).toBe(false);
      for (const other of spoilt(proof))
        expect(provesInclusion(other, leaves[index], index, tree)).toBe(false);
    }));

  test('proves that it extends each earlier tree, and no other', () =>
    holds(async (size, last) => {
      const [earlier, later] = [head(last + 1), head(size)];
      const proof = await consistencyProof(subtrees, earlier.size, size);
      expect(provesConsistency(proof, earlier, later)).toBe(true);
      expect(provesConsistency(proof, { ...earlier, root: leafHash('x') }, later)).toBe(false);
      for (const other of spoilt(proof)) expect(provesConsistency(other, earlier, later)).toBe(false);
    }));
});
