import { LIMITS } from '@charter/contracts';
import { type Constitution, DEFAULT_HEURISTIC_TOKENS, type Fault, HEURISTICS_FILE } from './constitution.ts';
import { checkHeuristic, type Names } from './check.ts';
import { readHeuristics } from './heuristics.ts';
import { readPlain, readPrinciples, readSkill, readSoul } from './principles.ts';

const PLACE = /^(?:(domains|agents|skills)\/([^/]+)\/)?(VALUES|HEURISTICS|SOUL|IDENTITY|SKILL)\.md$/;
/** Lists and quotations opened inside one another on one line, which Markdown's parser takes minutes over. */
const TOO_DEEP = new RegExp(
  String.raw`^\uFEFF?(?:[\p{Zs}\t]*(?:>|(?:[-*+•◦▪]|\d+[.)])[\p{Zs}\t])){${LIMITS.nesting + 1}}`,
  'mu',
);

export interface Setting {
  heuristicTokens?: number;
  /** What the charter defines. Left out, a heuristic may name anything. */
  names?: Names;
}

/** Reads the constitution's files out of a charter folder's, and passes over the others. */
export function parseConstitution(
  files: Readonly<Record<string, string>>,
  { heuristicTokens = DEFAULT_HEURISTIC_TOKENS, names }: Setting = {},
): { constitution: Constitution; faults: Fault[] } {
  const faults: Fault[] = [];
  const constitution: Constitution = {
    domains: {},
    heuristics: [],
    heuristicNotes: '',
    heuristicTokens,
    personas: {},
    skills: {},
  };
  const { domains, personas, skills } = constitution;
  for (const [file, text] of Object.entries(files).sort(([one], [other]) => (one < other ? -1 : 1))) {
    const [, folder, name = '', kind] = PLACE.exec(file) ?? [];
    if (!kind) continue;
    const deep = text.search(TOO_DEEP);
    if (text.length > LIMITS.markdownLength) {
      faults.push({
        file,
        line: 1,
        message: 'This file has more than a million characters.',
        suggestion: 'Shorten it.',
      });
    } else if (deep >= 0) {
      const message = `This line nests lists or quotations more than ${LIMITS.nesting} levels deep.`;
      faults.push({ file, line: text.slice(0, deep).split('\n').length, message, suggestion: 'Flatten it.' });
    } else if (folder && !/^[A-Za-z0-9][\w.-]{0,63}$/.test(name)) {
      const suggestion = 'Name the folder with up to 64 letters, digits, ".", "_" and "-".';
      faults.push({ file, line: 1, message: `"${name}" cannot be a name.`, suggestion });
    } else if (file === HEURISTICS_FILE) {
      const { heuristics, notes, lines } = readHeuristics(text, faults);
      for (const [index, heuristic] of heuristics.entries()) {
        for (const { field, ...fault } of checkHeuristic(heuristic, names)) {
          const at = lines[index]!;
          faults.push({ file, line: at[field] ?? at.scope ?? at.action ?? 1, ...fault });
        }
      }
      Object.assign(constitution, { heuristics, heuristicNotes: notes });
    } else if (file === 'VALUES.md') constitution.values = readPrinciples(file, text, 'value:', faults);
    else if (folder === 'domains')
      domains[name] = readPrinciples(file, text, `value:${name.toLowerCase()}.`, faults);
    else if (folder === 'skills') skills[name] = readSkill(file, text);
    else if (kind === 'SOUL')
      personas[name] = { ...personas[name], soul: readSoul(file, text, name, faults) };
    else if (kind === 'IDENTITY') personas[name] = { ...personas[name], identity: readPlain(file, text) };
  }
  faults.push(...overrides(constitution));
  faults.sort((one, other) => one.file.localeCompare(other.file, 'en') || one.line - other.line);
  return { constitution, faults };
}

function overrides({ values, domains }: Constitution): Fault[] {
  const global = new Map(values?.clauses.map(({ id, source }) => [id, source]));
  return Object.entries(domains).flatMap(([domain, { file, clauses }]) =>
    clauses.flatMap(({ id, source }) => {
      const twin = [id, id.replace(`${domain.toLowerCase()}.`, '')].find((each) => global.has(each));
      if (!twin) return [];
      const message = `This has the name of ${twin} (${global.get(twin)}), and a domain cannot redefine a global value.`;
      return [
        {
          file,
          line: Number(source.split(':').at(-1)),
          message,
          suggestion: 'Give it a name of its own, or amend VALUES.md.',
        },
      ];
    }),
  );
}
