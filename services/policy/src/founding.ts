import type { Files } from '@charter/charter';
import { byService, ORG } from '@charter/contracts';
import { introduce } from '@charter/proofs';
import { Signer } from '@charter/vault';
import { Injectable } from '@nestjs/common';
import { checkFolder } from './checked-folder.ts';
import { ControlLog } from './control-log.ts';
import { applied } from './rules/administration.ts';
import { operatorToken } from './rules/recovery.ts';

const BY = byService('policy', ORG);

/** What only the operator of the process can do, with no token to show. */
@Injectable()
export class Founding {
  constructor(
    private readonly control: ControlLog,
    private readonly signer: Signer,
  ) {}

  /** Applies the first charter if the log has none, and records the key that this process signs with. */
  found(
    load: () => Promise<{ files: Files; commit?: string; token: string }>,
  ): Promise<{ founded: boolean; hash: string }> {
    return this.control.run(async (turn) => {
      const founded = turn.state.versions.length === 0;
      if (founded) {
        const { token, ...folder } = await load();
        turn.record([applied(turn.state, BY, checkFolder(folder))]);
        turn.record([operatorToken(turn.state.charter.owner, token)]);
      }
      const { keys } = turn.state;
      if (!keys.has(this.signer.keyId)) {
        const previous = this.signer.earlier.find(({ keyId }) => keys.has(keyId));
        turn.record([{ type: 'key.introduced', by: BY, facts: introduce(this.signer, previous) }]);
      }
      return { founded, hash: turn.state.versions.at(-1)?.hash ?? '' };
    });
  }

  async currentHash(): Promise<string | undefined> {
    return (await this.control.current()).versions.at(-1)?.hash;
  }
}
