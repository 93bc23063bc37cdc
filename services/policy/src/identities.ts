import type { ClosedSession, Control } from '@charter/authority';
import { Bus } from '@charter/bus';
import { policy, type Caller, type ControlHead, type Credential } from '@charter/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import {
  decideSighting,
  descendantCaller,
  memberCaller,
  personName,
  sessionCaller,
  slackCaller,
  tokenCaller,
  workloadCaller,
} from './rules/identity.ts';
import { Trees } from './trees.ts';

function headOf(control: Control): ControlHead {
  return { revision: control.revision, charter: control.versions.at(-1)?.revision ?? 0 };
}

/** Turns a credential into a caller. */
@Injectable()
export class Identities implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly control: ControlLog,
    private readonly trees: Trees,
  ) {}

  onModuleInit(): void {
    this.bus.handle(policy.head, async () => headOf(await this.control.current()));
    this.bus.handle(policy.connected, async ({ workspace }) =>
      Object.fromEntries((await this.control.current()).connections.get(workspace) ?? []),
    );
    this.bus.handle(policy.identify, async ({ credential, workspace, as }) => {
      const control = await this.control.current();
      return { caller: await this.identify(control, credential, workspace, as), head: headOf(control) };
    });
  }

  private async identify(
    control: Control,
    credential: Credential,
    workspace?: string,
    as?: string,
  ): Promise<Caller> {
    switch (credential.kind) {
      case 'token':
        return tokenCaller(control, credential.hash, workspace, Date.now());
      case 'slack':
        return slackCaller(control, credential.user, workspace);
      case 'workload':
        return workloadCaller(control, credential.name, workspace);
      case 'person': {
        const name = personName(control, credential.name);
        const unchanged = decideSighting(control, name, credential).length === 0;
        const seen = unchanged
          ? control
          : await this.control.change((state) => decideSighting(state, name, credential));
        return memberCaller(seen, name, workspace);
      }
      case 'session':
        return this.trees.read(credential.session, async ({ state, now, closed }) => {
          const found =
            state.sessions.get(credential.session) ?? (await closed<ClosedSession>(credential.session));
          const caller = sessionCaller(control, state, credential, found, workspace, now);
          return as === undefined ? caller : descendantCaller(control, state, caller, as, now);
        });
    }
  }
}
