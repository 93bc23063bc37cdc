import { parseArgs } from 'node:util';
import { generate } from './prisma/generate.mjs';
import { migrate } from './prisma/migrate.mjs';

const USAGE = `Usage:
  node tools/prisma.mjs generate                          build the clients from every prisma/models.prisma
  node tools/prisma.mjs migrate PROJECT NAME [--initial]  write the next migration, or replace them all by one`;

try {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { initial: { type: 'boolean' }, root: { type: 'string', default: `${import.meta.dirname}/..` } },
  });
  const [command, project, name] = positionals;
  if (command === 'generate') await generate(values.root);
  else if (command === 'migrate' && name)
    console.log(await migrate(values.root, project, name, values.initial));
  else throw new Error(USAGE);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
