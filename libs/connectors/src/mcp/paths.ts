import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Problem } from '@charter/contracts';
import type { Args } from '../connector.ts';
import type { ConfigOf } from '../definitions/schema.ts';

const FILE_ARGUMENT = /^[^:]+:\{\+(\w*(?:path|file|dir|folder|source|destination)\w*)\}$/i;

/** The argument that is the whole resource of a permission, if its name says that it is a file's path. */
export function fileArgumentOf(permission: string | undefined): string | undefined {
  return FILE_ARGUMENT.exec(permission ?? '')?.[1];
}

function isFolder(word: string): boolean {
  try {
    return statSync(word).isDirectory();
  } catch {
    return false;
  }
}

export function rootOf({ root, command }: ConfigOf<'mcp'>): string | undefined {
  const folder = root ?? command?.slice(command[0] === 'charter' ? 2 : 1).find(isFolder);
  return folder && resolve(folder);
}

/** Gives a file one spelling, which is then both judged and sent. Dots that remain are refused by the template. */
export function withPlainPath(args: Args, name: string, root: string | undefined): Args {
  const given = args[name];
  if (typeof given !== 'string') return args;
  if (/^(~|["']|[A-Za-z]:\/|file:)|["']$/i.test(given))
    throw new Problem('invalid', `"${name}" must be a plain path, without "~", quotes, a drive or "file:".`);
  const path = given.replace(/^\.\/(?=[^/])|(?<=[^/])\/$/g, '');
  if (root === undefined || path === '' || path.startsWith('/')) return { ...args, [name]: path };
  return { ...args, [name]: path === '.' ? root : `${root.replace(/\/$/, '')}/${path}` };
}
