import { Problem } from '@charter/contracts';
import { z } from 'zod';
import { fixedConnector, type Bind } from '../catalogue.ts';
import type { Connector, ModelAccess, ModelJob } from '../connector.ts';
import type { ActionSpecs } from '../definitions/schema.ts';
import { bindComputation } from './compute.ts';

const IMAGE = 'image-generate';

/** What the model is told for each action, and the form of its answer. */
const JOBS: Record<string, Omit<ModelJob, 'args'>> = {
  summarize: {
    instructions: 'Summarise `text` faithfully, in at most `words` words. Add nothing that it does not say.',
    form: z.object({ summary: z.string() }),
  },
  translate: {
    instructions: 'Translate all of `text` into the language that `to` names.',
    form: z.object({ translation: z.string() }),
  },
  'analyze-code': {
    instructions:
      'Find the bugs, security faults and needless complexity in `code`, gravest first. Attend most to `focus`, if there is one.',
    form: z.object({
      findings: z.array(
        z.object({
          severity: z.enum(['high', 'medium', 'low']),
          line: z.number().nullish(),
          problem: z.string(),
        }),
      ),
    }),
  },
  'extract-entities': {
    instructions:
      'List the people, organisations, places, dates and amounts that `text` names, each once and spelt as it is there.',
    form: z.object({ entities: z.array(z.object({ text: z.string(), type: z.string() })) }),
  },
};

function roleOf(action: string): 'compute' | 'image' | undefined {
  return action === IMAGE ? 'image' : Object.hasOwn(JOBS, action) ? 'compute' : undefined;
}

/** Local computations always, and those that take a model for as long as the charter has one. */
export function computeConnector(
  source: { integration: string; specs: ActionSpecs; timeout: number | string | undefined },
  models: ModelAccess | undefined,
): Connector {
  const isOffered = (action: string): boolean => {
    const role = roleOf(action);
    return !role || !!models?.has(role);
  };
  const bind: Bind = (args, action) => {
    const { name } = action.definition;
    if (!roleOf(name)) return bindComputation(args, action);
    return {
      async send(attempt) {
        const signal = AbortSignal.timeout(action.timeout);
        const result = await (name === IMAGE
          ? models!.draw(args.prompt as string, args.size as `${number}x${number}` | undefined, signal)
          : models!.answer({ ...JOBS[name]!, args }, attempt, signal));
        return { outcome: 'done', result };
      },
    };
  };
  const all = fixedConnector({ ...source, bind });
  return {
    ...all,
    actions: async () => (await all.actions()).filter(({ name }) => isOffered(name)),
    async prepare(action, args) {
      if (isOffered(action)) return all.prepare(action, args);
      const role = action === IMAGE ? 'image' : 'default';
      throw new Problem('not-found', `${action} needs a model. Add \`models: ${role}:\` to the charter.`);
    },
  };
}
