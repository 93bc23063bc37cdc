import type { ModelsByRole } from '@charter/charter';
import type { Critique } from '@charter/contracts';
import { rounded, wilson } from './statistics.ts';

export type Objections = Pick<Critique, 'deliberations' | 'genuine' | 'answered' | 'overruled'>;

/** Fewer objections than this, and fewer deliberations, say nothing about a critic. */
const ENOUGH = 10;

/** An overruled objection is dissent: it was neither shown right nor easily answered, so it is on neither side. */
export function critiqueOf(counts: Objections, threshold: number): Critique {
  const { genuine, answered, overruled, deliberations } = counts;
  const weighed = genuine + answered;
  const ratio = weighed === 0 ? null : genuine / weighed;
  const silent = weighed + overruled === 0 && deliberations >= ENOUGH;
  const judged = (ratio ?? 0) < threshold ? 'performative' : 'genuine';
  return {
    ...counts,
    ratio: ratio && Number(ratio.toFixed(3)),
    interval: rounded(wilson(genuine, weighed)),
    verdict: weighed >= ENOUGH || silent ? judged : 'too-few',
  };
}

export function patternOf({ genuine, answered, deliberations }: Critique): string {
  return genuine + answered === 0
    ? `raised no objection in ${deliberations} deliberations`
    : `withdrew ${answered} of ${genuine + answered} objections once the planner had answered`;
}

/** What to try, most promising first. */
export function remediesFor({ planner, critic }: ModelsByRole): string[] {
  const temperature = critic?.temperature;
  const warmer = temperature === undefined ? 0.9 : temperature >= 1 ? 0.5 : Math.min(1, temperature + 0.4);
  return [
    planner?.model === critic?.model
      ? `The planner and the critic are both ${critic?.model}, so they miss the same things. Give models.critic another model, from another provider if you can.`
      : `Give models.critic a stronger model than ${critic?.model}.`,
    `Set models.critic.temperature to ${warmer.toFixed(1)}. It is ${temperature ?? "the provider's default"} now.`,
    'In agents/critic/SOUL.md, have the critic name the evidence that the plan lacks, and keep an objection until that is given.',
  ];
}
