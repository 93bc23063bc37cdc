import { newMemberToken } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { openEventStore } from '@charter/event-log/stores';
import { ControlLog, decideRecovery } from '@charter/policy';
import { openReadModels, StoredSnapshots } from '@charter/read-models';
import { openVault } from '@charter/vault';
import { handOver, held, locateExisting, withCleanUp, type Where } from './installation.ts';

/** Whoever can write to the log needs no token. The record shows what they did. */
export function recover(given: string | undefined, where: Where): Promise<void> {
  const found = locateExisting(where);
  return withCleanUp(async (cleanUp) => {
    const store = await held(cleanUp, openEventStore(found.logUrl));
    const vault = await held(cleanUp, openVault(found.vaultUrl));
    const snapshots = new StoredSnapshots(await held(cleanUp, openReadModels(found.readModelsUrl)));
    const log = new ControlLog(new Journal(store, vault.contentKeys(found.keysDir)), snapshots);
    const { charter } = await log.current();
    const member = given ?? charter.owner;
    const token = newMemberToken();
    await log.change((control) => decideRecovery(control, member, token));
    handOver(found, member, token);
  });
}
