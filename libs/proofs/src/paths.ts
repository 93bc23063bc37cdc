import { cover, isHash, nodeHash, rootOver, type Hash, type Subtree } from './merkle.ts';

/** Finds the hash of any perfect subtree. */
export type Subtrees = (subtree: Subtree) => Hash | Promise<Hash>;

type Range = [from: number, to: number];

/** Where RFC 6962 divides a range: after the largest power of two that is less than its length. */
function middleOf([from, to]: Range): number {
  let width = 1;
  while (width * 2 < to - from) width *= 2;
  return from + width;
}

/** Walks from the root towards a leaf until `arrived`. Gives the ranges that it passed by, lowest first. */
function descend(size: number, leaf: number, arrived: (range: Range) => boolean): [Range, Range[]] {
  const siblings: Range[] = [];
  let range: Range = [0, size];
  while (!arrived(range)) {
    const middle = middleOf(range);
    const left: Range = [range[0], middle];
    const right: Range = [middle, range[1]];
    siblings.unshift(leaf < middle ? right : left);
    range = leaf < middle ? left : right;
  }
  return [range, siblings];
}

function pathTo(index: number, size: number): Range[] {
  return descend(size, index, ([from, to]) => to - from === 1)[1];
}

/** The largest node of the later tree that ends where the earlier tree ends, and the path from it. */
function pathFrom(earlier: number, size: number): [Range, Range[]] {
  return descend(size, earlier - 1, ([, to]) => to === earlier);
}

export async function hashOfRange(subtrees: Subtrees, [from, to]: Range): Promise<Hash> {
  return rootOver(await Promise.all(cover(from, to).map(async (subtree) => subtrees(subtree))));
}

export function inclusionProof(subtrees: Subtrees, index: number, size: number): Promise<Hash[]> {
  return Promise.all(pathTo(index, size).map((range) => hashOfRange(subtrees, range)));
}

export function consistencyProof(subtrees: Subtrees, earlier: number, size: number): Promise<Hash[]> {
  const [shared, siblings] = pathFrom(earlier, size);
  const ranges = shared[0] === 0 ? siblings : [shared, ...siblings];
  return Promise.all(ranges.map((range) => hashOfRange(subtrees, range)));
}

export interface TreeHead {
  size: number;
  root: Hash;
}

export function provesInclusion(proof: readonly Hash[], leaf: Hash, index: number, tree: TreeHead): boolean {
  if (!Number.isSafeInteger(index) || index < 0 || index >= tree.size || !proof.every(isHash)) return false;
  const siblings = pathTo(index, tree.size);
  if (siblings.length !== proof.length) return false;
  const root = siblings.reduce(
    (below, [from], step) => (from < index ? nodeHash(proof[step]!, below) : nodeHash(below, proof[step]!)),
    leaf,
  );
  return root === tree.root;
}

export function provesConsistency(proof: readonly Hash[], earlier: TreeHead, later: TreeHead): boolean {
  if (earlier.size < 1 || earlier.size > later.size || !proof.every(isHash)) return false;
  const [shared, siblings] = pathFrom(earlier.size, later.size);
  const [start, ...path] = shared[0] === 0 ? [earlier.root, ...proof] : proof;
  if (start === undefined || path.length !== siblings.length) return false;
  let [before, after] = [start, start];
  for (const [step, [from]] of siblings.entries()) {
    const sibling = path[step]!;
    if (from < earlier.size) [before, after] = [nodeHash(sibling, before), nodeHash(sibling, after)];
    else after = nodeHash(after, sibling);
  }
  return before === earlier.root && after === later.root;
}
