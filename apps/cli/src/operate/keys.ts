import { openVault, rotateKey, type KeyName } from '@charter/vault';
import { print } from '../terminal/output.ts';
import { held, locateExisting, withCleanUp, type Installation, type Where } from './installation.ts';

function rewrapIn({ vaultUrl, keysDir }: Installation): Promise<void> {
  return withCleanUp(async (cleanUp) => {
    const vault = await held(cleanUp, openVault(vaultUrl));
    const keys = await vault.rewrap(keysDir, 'content');
    const secrets = await vault.rewrap(keysDir, 'secrets');
    print(`Encrypted again under the newest keys: ${keys} content keys, ${secrets} secrets.`);
  });
}

export function rewrap(where: Where): Promise<void> {
  return rewrapIn(locateExisting(where));
}

/** A cluster's services have their own copies of the key files, so nothing is sealed anew until they have this one. */
export async function rotate(name: KeyName, options: Where & { keys?: string }): Promise<void> {
  const found = options.keys ? undefined : locateExisting(options);
  const dir = options.keys ?? found!.keysDir;
  rotateKey(dir, name);
  print(`A new ${name} key is first in ${dir}. Take a new backup.`);
  if (name === 'signing') print('Policy signs with it from its next start.');
  else if (found?.data) await rewrapIn(found);
  else print('Give the services the new file, restart them, and then run `charter keys rewrap`.');
}
