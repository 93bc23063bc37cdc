import { readSecret } from '../terminal/ask.ts';
import { record } from '../terminal/layout.ts';
import type { Handling } from '../verbs/handling.ts';

export const createToken: Handling<'createToken'> = {
  render: ({ token }) => token,
  advice: ({ id, member }) =>
    `That is ${id}, shown only now. ${member} signs in with it by running \`charter login\`.`,
};

export const setSecret: Handling<'setSecret'> = {
  omit: ['value'],
  gather: async () => ({ value: await readSecret("secret's value") }),
  subject: async ({ input }) => record({ name: input.name, value: `${input.value.length} characters` }),
  render: ({ name }) => `Stored the secret ${name}.`,
};

export const console: Handling<'console'> = {
  render: ({ url }) => url,
  advice: () => 'Open it in a browser within ten minutes. It works once.',
};
