import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { trialServer } from './trial-tools.mjs';

// A banner, and more than a pipe holds, as real servers print.
console.log('Starting up');
process.stderr.write('noise\n'.repeat(50_000));

serveStdio(() => trialServer(), { legacy: process.argv.includes('--new-only') ? 'reject' : 'serve' });
