import { ANY, isOpen, type Parts } from './pattern.ts';

/** Values filed under patterns. Finding those that match costs the same however many others there are. */
export class Trie<Value> {
  private named: Map<string, Trie<Value>> | undefined = undefined;
  private any: Trie<Value> | undefined = undefined;
  /** Patterns that end here. */
  private exact: Value[] | undefined = undefined;
  /** Patterns that end here with a final `*`. */
  private below: Value[] | undefined = undefined;

  /** With `orNone`, a final `*` also matches no segment at all, as it does in a `deny`. */
  add(pattern: Parts, value: Value, orNone = false): void {
    const open = isOpen(pattern);
    const node = (open ? pattern.slice(0, -1) : pattern).reduce<Trie<Value>>(
      (at, part) => at.child(part),
      this,
    );
    if (open) (node.below ??= []).push(value);
    if (!open || orNone) (node.exact ??= []).push(value);
  }

  /** What matches a permission. Given a pattern, that is what covers the whole of it. */
  covering(parts: Parts): Value[] {
    const found: Value[] = [];
    this.collect(parts, 0, found);
    return found;
  }

  overlapping(pattern: Parts): Value[] {
    const found = new Set<Value>();
    const open = isOpen(pattern);
    const visit = (node: Trie<Value>, depth: number): void => {
      const ended = depth >= pattern.length;
      if (ended) node.exact?.forEach((value) => found.add(value));
      if (ended && !open) return;
      node.below?.forEach((value) => found.add(value));
      const part = pattern[depth] ?? ANY;
      const named = part === ANY ? (node.named?.values() ?? []) : [node.named?.get(part)];
      for (const next of [...named, node.any]) if (next) visit(next, depth + 1);
    };
    visit(this, 0);
    return [...found];
  }

  private collect(parts: Parts, depth: number, found: Value[]): void {
    const part = parts[depth];
    const here = part === undefined ? this.exact : this.below;
    if (here) for (const value of here) found.push(value);
    if (part === undefined) return;
    this.named?.get(part)?.collect(parts, depth + 1, found);
    this.any?.collect(parts, depth + 1, found);
  }

  private child(part: string): Trie<Value> {
    if (part === ANY) return (this.any ??= new Trie());
    let node = (this.named ??= new Map<string, Trie<Value>>()).get(part);
    if (!node) this.named.set(part, (node = new Trie()));
    return node;
  }
}
