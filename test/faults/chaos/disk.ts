import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';

const TMPFS = 0x01021994;
const SIZE = 512 * 2 ** 20;
const BLOCK = Buffer.alloc(2 ** 16);

/** A small filesystem in memory. The process must have a mount namespace of its own, so that it goes with that. */
export class SmallDisk implements Disposable {
  constructor(readonly dir: string) {
    mkdirSync(dir);
    execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${SIZE}`, 'tmpfs', dir]);
  }

  /** Shrinks it to nearly what it holds, and writes to it until that is refused. */
  fill(): void {
    const { type, bsize, blocks, bfree } = statfsSync(this.dir);
    if (type !== TMPFS || bsize * blocks > SIZE) throw new Error(`${this.dir} is not the small filesystem`);
    this.resize(Math.min(SIZE, bsize * (blocks - bfree) + 32 * 2 ** 20));
    try {
      for (;;) appendFileSync(join(this.dir, 'ballast'), BLOCK);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
    }
  }

  free(): void {
    rmSync(join(this.dir, 'ballast'));
    this.resize(SIZE);
  }

  [Symbol.dispose](): void {
    execFileSync('umount', ['--lazy', this.dir]);
  }

  private resize(bytes: number): void {
    execFileSync('mount', ['-o', `remount,size=${bytes}`, this.dir]);
  }
}
