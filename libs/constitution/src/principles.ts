import { parseDocument } from 'yaml';
import type { Document, Fault, Skill } from './constitution.ts';
import { keyOf, looksLikeExpression } from './fields.ts';
import { EXPLICIT_ID, type Reading, splitFrontMatter } from './outline.ts';
import { oneLine, Page, tidy } from './page.ts';

const READING: Reading = { isField: (text) => keyOf(text) === 'id', standsAlone: () => false };

/** Reads values or axioms. All of the file reaches the prompt, so what is not taken for a clause is not lost. */
export function readPrinciples(file: string, text: string, prefix: string, faults: Fault[]): Document {
  const page = new Page(file, text, READING, faults);
  const { body, entries } = page.outline;
  for (const line of page.lines({ start: body, end: text.length })) {
    if (keyOf(line.text) !== 'match' || !looksLikeExpression(line.text)) continue;
    page.fault(
      line.start,
      'Only a heuristic can have a match, so this would never be enforced.',
      'Move it to HEURISTICS.md.',
    );
  }
  const namings = entries.map((entry) => {
    const lines = page.lines({ start: entry.words, end: entry.end });
    const idLine = lines.slice(1).find((line) => keyOf(line.text) === 'id');
    const given = idLine?.text.replace(/^[^:]*:[*_]*|[`"']/g, '').trim();
    const prose = lines.filter((line) => line !== idLine).map((line) => line.text);
    return { entry, idLine, given, text: oneLine(entry, prose) };
  });
  const ids = page.ids(prefix, namings);
  const visible = page.blank(
    page.visible,
    namings.flatMap(({ idLine }) => idLine ?? []),
  );
  const parts = entries.map(({ words }, index) => {
    const rest = visible.slice(words, entries[index + 1]?.words);
    return `[${ids[index]}] ${rest.replace(EXPLICIT_ID, '')}`;
  });
  return {
    file,
    text: tidy(visible.slice(body, entries[0]?.words) + parts.join('')),
    clauses: namings.map(({ entry, text }, index) => ({
      id: ids[index]!,
      text,
      source: page.sourceAt(entry.start),
    })),
  };
}

export function readSoul(file: string, text: string, agent: string, faults: Fault[]): Document {
  return readPrinciples(file, text, `axiom:${agent.toLowerCase()}.`, faults);
}

export function readPlain(file: string, text: string): Document {
  return { file, text: tidy(text.slice(splitFrontMatter(text).body)), clauses: [] };
}

/** Of the front matter only the description is used. `allowed-tools` and its kin grant nothing. */
export function readSkill(file: string, text: string): Skill {
  const { frontMatter } = splitFrontMatter(text);
  // Other tools accept an unquoted colon in a description, which YAML does not.
  const parsed: unknown = parseDocument(frontMatter).get('description');
  const description = typeof parsed === 'string' ? parsed : /^description:(.+)/m.exec(frontMatter)?.[1];
  return { ...readPlain(file, text), description: description?.replace(/\s+/g, ' ').trim() };
}
