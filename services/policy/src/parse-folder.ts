// A program of its own: a folder's files on standard input, and what `parseCharter` makes of them on standard output.
import { json } from 'node:stream/consumers';
import { parseCharter, type Files } from '@charter/charter';

process.stdout.write(JSON.stringify(parseCharter((await json(process.stdin)) as Files)));
