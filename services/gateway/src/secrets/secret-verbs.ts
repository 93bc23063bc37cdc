import { secretsNamedIn } from '@charter/charter';
import { requireAdministrator, verbs } from '@charter/contracts';
import { Secrets } from '@charter/vault';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Charters } from '../catalogue/charters.ts';
import { Dispatcher } from '../edge/dispatcher.ts';

/** Secrets go in and never come out. */
@Injectable()
export class SecretVerbs implements OnModuleInit {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly charters: Charters,
    private readonly secrets: Secrets,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle(verbs.setSecret, async ({ caller, input: { name, value } }) => {
      requireAdministrator(caller, 'set a secret');
      await this.secrets.set(name, value);
      return { name };
    });
    this.dispatcher.handle(verbs.deleteSecret, async ({ caller, input: { name } }) => {
      requireAdministrator(caller, 'delete a secret');
      await this.secrets.delete(name);
      return { name };
    });
    this.dispatcher.handle(verbs.listSecrets, async ({ caller }) => {
      requireAdministrator(caller, 'list the secrets');
      return { items: await this.secrets.list(secretsNamedIn(this.charters.current.charter)) };
    });
  }
}
