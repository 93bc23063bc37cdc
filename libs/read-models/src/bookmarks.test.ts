import { copyLog } from '@charter/event-log/stores';
import { expect, test } from '@jest/globals';
import { Journal } from '@charter/event-log';
import * as logs from '../../event-log/testing/logs.ts';
import { newDatabase, newLog, open, range } from '../testing/world.ts';
import { noteReactions, placeBookmarks, Reaction } from './index.ts';

async function catchUp(name, journal, models) {
  const seen = [];
  const react = async ({ facts }) => void seen.push(facts.n);
  const reaction = new Reaction({ name, types: ['pause.set'], react }, journal, models);
  await reaction.sync();
  await reaction.stop();
  return seen;
}

test.each(logs.KINDS)('in a copy to %s, each reaction goes on from exactly where it was', async (kind) => {
  const { journal, append } = await newLog();
  const [models, newModels] = [
    await open(await newDatabase('sqlite')),
    await open(await newDatabase('sqlite')),
  ];
  const reached = [1, 7, 8, 2_000, 2_050, 2_100];
  for (const [index, count] of reached.entries()) {
    await append(range(count).slice(reached[index - 1]));
    await catchUp(`at ${count}`, journal, models);
  }

  const target = await logs.open(await logs.newLog(kind));
  await copyLog(journal.store, target, undefined, async (whole) => {
    const bookmarks = await noteReactions(models, journal.store);
    if (whole) await placeBookmarks(newModels, target.identity, whole, await bookmarks());
  });
  for (const count of [0, ...reached])
    expect(await catchUp(`at ${count}`, new Journal(target, undefined), newModels)).toEqual(
      range(2_100).slice(count),
    );
});
