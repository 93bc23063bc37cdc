import { setTimeout as sleep } from 'node:timers/promises';
import { styleText } from 'node:util';
import wrapAnsi from 'wrap-ansi';
import { oneLine } from '../terminal/output.ts';

type Style = Parameters<typeof styleText>[0];

/** How Charter answered. The word is the one that it gave. */
export interface Verdict {
  word: string;
  tone: keyof typeof TONES;
}

const TONES = { good: ['green', '✓'], waits: ['yellow', '…'], stopped: ['red', '✗'] } as const;
const MARGIN = 5;
const SPEAKER = 20;
const VERDICT = 12;
const MS_PER_CHARACTER = 18;

/** Lays the story out in three columns: who, what, and Charter's answer. If `paced`, it waits for the reader. */
export class Screen {
  readonly #paced: boolean;
  readonly #stopping: AbortSignal;
  readonly #width = Math.max(60, Math.min(96, (process.stdout.columns || 97) - 1));
  #scenes = 0;

  /** Once `stopping` is aborted, the next pause throws. */
  constructor(paced: boolean, stopping: AbortSignal) {
    this.#stopping = stopping;
    this.#paced = paced;
  }

  /** Never wrapped, so that it can be copied. */
  verbatim(text = '', style: Style = 'reset'): void {
    process.stdout.write(text ? `  ${styleText(style, oneLine(text))}\n` : '\n');
  }

  async scene(title: string): Promise<void> {
    await this.#pause(700);
    process.stdout.write(`\n  ${styleText('cyan', String(++this.#scenes))}  ${styleText('bold', title)}\n`);
    await this.#pause(600);
  }

  async line(speaker: string, text: string, verdict?: Verdict, style: Style = 'reset'): Promise<void> {
    const room = this.#width - MARGIN - SPEAKER - (verdict ? VERDICT : 0);
    const rows = wrapAnsi(oneLine(text), room, { hard: true }).split('\n');
    const label = styleText(speaker.includes('stand-in') ? 'magenta' : 'blue', speaker.padEnd(SPEAKER));
    for (const [at, row] of rows.entries()) {
      const answer = verdict && at === 0 ? ' '.repeat(room - row.length + 2) + this.#answer(verdict) : '';
      process.stdout.write(
        `${' '.repeat(MARGIN)}${at === 0 ? label : ' '.repeat(SPEAKER)}${styleText(style, row)}${answer}\n`,
      );
    }
    await this.#pause(text.length * MS_PER_CHARACTER);
  }

  /** What to notice about the line above. */
  aside(text: string): Promise<void> {
    return this.line('', text, undefined, 'dim');
  }

  #answer({ word, tone }: Verdict): string {
    const [colour, mark] = TONES[tone];
    return styleText(colour, `${mark} ${word}`);
  }

  async #pause(milliseconds: number): Promise<void> {
    await sleep(this.#paced ? milliseconds : 0, undefined, { signal: this.#stopping });
  }
}
