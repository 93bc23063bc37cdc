export { Leaders, type Scored } from './leaders.ts';
export { ranker } from './rank.ts';
export { queryOf, termsOf, wordsOf, type Query } from './terms.ts';
export { TextIndex, type Tuning } from './text-index.ts';
export { Embeddings } from './embeddings.ts';
export { IntentIndex } from './intent-index.ts';
export { blend, type Vector } from './meaning.ts';
