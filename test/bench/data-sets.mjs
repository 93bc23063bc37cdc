import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
// eslint-disable-next-line @nx/enforce-module-boundaries -- benchmarks run unbundled, where no alias resolves
import { FUNCTION_WORDS } from '../../libs/search/src/words.ts';

const read = (...path) => readFileSync(join(...path), 'utf8');

/** `tools` is descriptions by name. Every other query is in the part that constants may be tuned on. */
export function readToolE(data) {
  const lines = read(data, 'toole/queries.jsonl').trim().split('\n');
  return {
    tools: JSON.parse(read(data, 'toole/tools.json')),
    queries: lines.map((line, at) => ({ ...JSON.parse(line), tuning: at % 2 === 0 })),
  };
}

/** Reads `1:56 pm on 8 May, 2023`. */
function timeOf(text) {
  const [clock, day] = text.split(' on ');
  return new Date(`${day} ${clock} UTC`).toISOString();
}

/** Each conversation's turns, and its questions of categories 1 to 4. The first is the one for tuning. */
export function readLoCoMo(data) {
  return JSON.parse(read(data, 'locomo/conversations.json')).map(
    ({ sample_id: id, conversation, qa }, at) => {
      const turns = Object.keys(conversation)
        .filter((key) => /^session_\d+$/.test(key))
        .flatMap((session) =>
          conversation[session].map(({ dia_id, speaker, text }) => {
            return {
              id: dia_id,
              text: `${speaker}: ${text}`,
              at: timeOf(conversation[`${session}_date_time`]),
            };
          }),
        );
      const questions = qa
        .map(({ question, category, evidence }) => {
          return { question, category, evidence: evidence.join().match(/D\d+:\d+/g) ?? [], tuning: at === 0 };
        })
        .filter(({ category, evidence }) => category <= 4 && evidence.length > 0);
      return { id, turns, questions };
    },
  );
}

/** The baseline: SQLite FTS5 with the Porter tokenizer and bm25. Its function gives the best texts' indexes. */
export function plainSearch(texts, file = ':memory:') {
  const database = new Database(file);
  database.exec("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = 'porter')");
  const insert = database.prepare('INSERT INTO texts (rowid, text) VALUES (?, ?)');
  database.transaction(() => texts.forEach((text, at) => insert.run(at, text)))();
  const select = database
    .prepare('SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?')
    .pluck();
  return (query, limit) => {
    const words = (query.toLowerCase().match(/[a-z\d]+/g) ?? []).filter((word) => !FUNCTION_WORDS.has(word));
    return words.length > 0 ? select.all(words.map((word) => `"${word}"`).join(' OR '), limit) : [];
  };
}

/** One row of a report for each part of the questions. Each measure gives a question's score, from 0 to 1. */
export async function scoreParts(measure, questions, scorers) {
  const rows = [];
  for (const [part, tuning] of Object.entries({ tuning: true, 'other rows': false })) {
    const asked = questions.filter((one) => one.tuning === tuning);
    const row = { measure, part, questions: String(asked.length) };
    for (const [name, score] of Object.entries(scorers)) {
      let [sum, total] = [0, 0];
      for (const question of asked) {
        const { weight = 1 } = question;
        sum += weight * (await score(question));
        total += weight;
      }
      row[`${name} %`] = (100 * sum) / total;
    }
    if (asked.length > 0) rows.push(row);
  }
  return rows;
}

export function needsData(name) {
  console.log(`\nThe ${name} benchmark was not run: it needs --data PATH. See docs/memory.md.`);
}
