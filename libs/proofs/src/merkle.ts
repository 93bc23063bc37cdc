import { hash } from 'node:crypto';

/** SHA-256, in base64url. */
export type Hash = string;

/** The perfect subtree over `2 ** level` leaves that starts at leaf `index * 2 ** level`. */
export interface Subtree {
  level: number;
  index: number;
}

const EMPTY_ROOT = hash('sha256', '', 'base64url');
const pair = Buffer.alloc(65, 1);

export function isHash(value: unknown): value is Hash {
  // The last character has two spare bits. With them zero, each hash has one spelling.
  return typeof value === 'string' && /^[\w-]{42}[AEIMQUYcgkosw048]$/.test(value);
}

export function leafHash(data: string): Hash {
  return hash('sha256', `\0${data}`, 'base64url');
}

export function nodeHash(left: Hash, right: Hash): Hash {
  pair.write(left, 1, 'base64url');
  pair.write(right, 33, 'base64url');
  return hash('sha256', pair, 'base64url');
}

/** The fewest perfect subtrees that hold exactly the leaves from `from` up to `to`, left to right. */
export function cover(from: number, to: number): Subtree[] {
  const subtrees: Subtree[] = [];
  for (let at = from; at < to;) {
    let level = 0;
    while (at % 2 ** (level + 1) === 0 && at + 2 ** (level + 1) <= to) level++;
    subtrees.push({ level, index: at / 2 ** level });
    at += 2 ** level;
  }
  return subtrees;
}

/** Joins perfect subtrees, largest first, into the root of the tree that they make up. */
export function rootOver(peaks: readonly Hash[]): Hash {
  return peaks.length === 0 ? EMPTY_ROOT : peaks.reduceRight((right, left) => nodeHash(left, right));
}

/** An RFC 6962 tree that grows, holding one hash for each set bit of its size. */
export class Frontier {
  size: number;
  readonly peaks: Hash[];

  constructor(size = 0, peaks: readonly Hash[] = []) {
    this.size = size;
    this.peaks = [...peaks];
  }

  /** Adds a leaf's hash, or a whole subtree's. `completed` hears of each larger subtree that this completes. */
  push(added: Hash, level = 0, completed?: (subtree: Subtree, hash: Hash) => void): void {
    const width = level === 0 ? 1 : 2 ** level;
    let top = added;
    for (let index = this.size / width; index % 2 === 1;) {
      top = nodeHash(this.peaks.pop()!, top);
      index = (index - 1) / 2;
      level++;
      completed?.({ level, index }, top);
    }
    this.peaks.push(top);
    this.size += width;
  }

  root(): Hash {
    return rootOver(this.peaks);
  }
}

/** The root of a tree of its own over these leaf hashes. */
export function rootOfLeaves(leaves: readonly Hash[]): Hash {
  const frontier = new Frontier();
  for (const leaf of leaves) frontier.push(leaf);
  return frontier.root();
}
