import type { Fate, Point, Speaker, TurnFacts } from '@charter/contracts';
import { z } from 'zod';
import { fatesOf, objectionsThatAre, type Brief } from './procedure.ts';

/** What a speaker said, before its citations are checked. */
export interface Statement extends Pick<TurnFacts, 'verdict' | 'prevails'> {
  points: Point[];
  fates: Record<string, Fate>;
}

const MOST_POINTS = 12;

const text = z.string().trim().min(1).max(4_000);
const cites = z
  .array(z.string().max(200))
  .max(20)
  .describe('Ids from the square brackets in your instructions');
const point = z.object({ text, cites: cites.default([]) });
const claims = z.array(point).max(MOST_POINTS);

/** Only what is listed fits, and with nothing listed only an empty list does. */
function naming<Item extends z.ZodType>(
  ids: string[],
  item: (id: z.ZodType<string>) => Item,
): z.ZodType<z.output<Item>[]> {
  const list = ids.length > 0 ? z.array(item(z.enum(ids))).max(ids.length) : z.array(item(z.string())).max(0);
  return list.default([]) as z.ZodType<z.output<Item>[]>;
}

function asClaims(said: z.output<typeof claims>): Point[] {
  return said.map((claim) => ({ kind: 'claim', ...claim }));
}

function all(ids: readonly string[], fate: Fate): Record<string, Fate> {
  return Object.fromEntries(ids.map((id) => [id, fate]));
}

type Form = (brief: Brief, turns: readonly TurnFacts[], open: string[]) => z.ZodType<Statement>;

const FORMS: Record<Speaker, Form> = {
  planner: (_, turns, open) =>
    z
      .object({
        claims: turns.length === 0 ? claims.min(1) : claims.default([]),
        answers: naming(open, (objection) => point.extend({ objection, concede: z.boolean() })),
      })
      .transform((said) => ({
        points: [
          ...asClaims(said.claims),
          ...said.answers.map(({ concede, ...answer }): Point => ({
            kind: concede ? 'concession' : 'rebuttal',
            ...answer,
          })),
        ],
        fates: all(
          said.answers.filter(({ concede }) => concede).map(({ objection }) => objection),
          'conceded',
        ),
      })),

  critic: (_, turns, open) =>
    z
      .object({
        objections: z.array(point).max(MOST_POINTS).describe('New ones only. Empty if you find none'),
        withdrawn: naming(open, (objection) => z.object({ objection, text })),
      })
      .transform(({ objections, withdrawn }) => {
        const before = Object.keys(fatesOf(turns)).length;
        const raised = objections.map((one, index) => ({ objection: `o${before + index + 1}`, ...one }));
        const ids = (some: { objection: string }[]): string[] => some.map(({ objection }) => objection);
        return {
          points: [
            ...withdrawn.map((one): Point => ({ kind: 'withdrawal', ...one, cites: [] })),
            ...raised.map((one): Point => ({ kind: 'objection', ...one })),
          ],
          fates: { ...all(ids(withdrawn), 'withdrawn'), ...all(ids(raised), 'open') },
        };
      }),

  adjudicator: (brief, turns, open) => {
    const { values, heuristics } = brief.charter.constitution;
    const hasAuthority = brief.grounds.length + heuristics.length + (values?.clauses.length ?? 0) > 0;
    return z
      .object({
        reason: text,
        cites: hasAuthority ? cites.min(1) : cites.default([]),
        upheld: naming(objectionsThatAre(turns, 'open', 'conceded'), (objection) => objection),
        verdict: z.enum(['proceed', 'stop', 'unsure']),
      })
      .transform(({ reason, cites, upheld, verdict }) => ({
        verdict,
        points: [{ kind: 'ruling', text: reason, cites }],
        fates: {
          ...all(open, verdict === 'unsure' ? 'open' : 'overruled'),
          ...all(
            open.filter((id) => upheld.includes(id)),
            'upheld',
          ),
        },
      }));
  },

  party: () =>
    z.object({ claims: claims.min(1) }).transform((said) => ({ points: asClaims(said.claims), fates: {} })),

  'constitutional-adjudicator': ({ parties = [] }) =>
    z
      .object({ reason: text, cites: cites.default([]), prevails: z.enum(['neither', ...parties]) })
      .transform(({ reason, cites, prevails }) => ({
        ...(prevails === 'neither' ? { verdict: 'unsure' } : { verdict: 'proceed', prevails }),
        points: [{ kind: 'ruling', text: reason, cites }],
        fates: {},
      })),
};

/** The form of a speaker's next answer. It admits only the objections that are still there to be answered. */
export function formFor(speaker: Speaker, brief: Brief, turns: readonly TurnFacts[]): z.ZodType<Statement> {
  return FORMS[speaker](brief, turns, objectionsThatAre(turns, 'open'));
}
