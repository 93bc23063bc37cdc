import { createClient, type Client } from '@charter/client';
import type { ActionView, Backtest } from '@charter/contracts';
import { explain, prove } from './evidence.ts';
import { awaited, verdictOn } from './expectations.ts';
import type { Screen } from './screen.ts';
import { ANALYSIS, REPO, type StandIns } from './stand-ins.ts';

const GITHUB = 'GitHub (stand-in)';
const MODEL = 'model (stand-in)';
const EARLIER_MERGES = 12;
const FILE = 'src/payments/retry.ts';
const CODE = 'export const retry = (charge) => attempt(charge, { times: 3 });';

interface Session {
  id: string;
  client: Client;
}

/** Plays the agents and the maintainer, through the same API as any other client. */
export class Story {
  readonly #screen: Screen;
  readonly #standIns: StandIns;
  readonly #url: string;
  readonly #you: Client;

  constructor(screen: Screen, standIns: StandIns, url: string, you: Client) {
    this.#screen = screen;
    this.#standIns = standIns;
    this.#url = url;
    this.#you = you;
  }

  async tell(): Promise<void> {
    const maintainer = this.#as((await this.#you.createToken({ member: 'maintainer' })).token);
    await this.#layDownHistory();
    const { reviewer, work } = await this.#arrival();
    await this.#reading(reviewer);
    await this.#delegation(reviewer);
    const merge = await this.#merging(reviewer, maintainer);
    await this.#learning(merge, maintainer);
    await reviewer.client.outcome({ about: work, ok: true, note: 'Reviewed and merged' });
    await explain(this.#screen, this.#you, await this.#repeat());
    await prove(this.#screen, this.#you);
    await this.#leaveWorkWaiting();
  }

  #as(token: string): Client {
    return createClient({ url: this.#url, token });
  }

  async #spawn(input: Parameters<Client['spawn']>[0], parent = this.#you): Promise<Session> {
    const { id, token } = await parent.spawn(input);
    return { id, client: this.#as(token) };
  }

  #do({ client }: Session, action: string, args: object): Promise<ActionView> {
    return client.act({ action: `github:${action}`, args: { repo: REPO, ...args } });
  }

  /** Merges that went well, for the back-test to be tried on. */
  async #layDownHistory(): Promise<void> {
    const bot = await this.#spawn({ agent: 'dependency-bot', task: 'Merge the routine updates' });
    for (let pr = 456 - EARLIER_MERGES; pr < 456; pr++) {
      this.#standIns.github.addPull(REPO, pr, { title: 'Update a dependency' });
      const merge = await this.#do(bot, 'merge', { pr });
      verdictOn(merge, 'done');
      await this.#you.outcome({ about: merge.id, ok: true });
    }
    await this.#you.end({ id: bot.id });
  }

  async #takeUp(pr: number, title: string, base: string): Promise<{ reviewer: Session; work: string }> {
    const files = [{ filename: FILE, patch: `+${CODE}` }];
    const checks = [{ name: 'unit tests', status: 'completed', conclusion: 'success' }];
    const signal = await this.#standIns.openPull(this.#url, pr, { title, base, files, checks });
    const { id } = await awaited('the work item', async () =>
      (await this.#you.work()).items.find((item) => item.signal === signal),
    );
    return { reviewer: await this.#spawn({ agent: 'code-reviewer', work: id }), work: id };
  }

  async #arrival(): Promise<{ reviewer: Session; work: string }> {
    const screen = this.#screen;
    await screen.scene('A pull request arrives');
    await screen.line(GITHUB, `opens ${REPO}#456, “Retry failed payments”`);
    const taken = await this.#takeUp(456, 'Retry failed payments', 'release');
    const { task, budget } = await taken.reviewer.client.status();
    await screen.line('code-reviewer', `takes up “${task}”, with $${budget?.limit} to spend`);
    await screen.aside('It holds a session. The GitHub token stays with Charter.');
    return taken;
  }

  async #reading(reviewer: Session): Promise<void> {
    const screen = this.#screen;
    this.#standIns.github.files.set(`${REPO}/${FILE}`, CODE);
    await screen.scene('Reading needs nobody');
    const pull = await this.#do(reviewer, 'read-pr', { pr: 456 });
    await screen.line('code-reviewer', 'reads the pull request', verdictOn(pull, 'done'));
    const file = await this.#do(reviewer, 'read-file', { path: FILE });
    await screen.line('code-reviewer', `reads ${FILE}`, verdictOn(file, 'done'));
    await reviewer.client.remember({
      content: 'A failed payment is retried three times',
      scope: `project/${REPO}`,
    });
  }

  async #delegation(reviewer: Session): Promise<void> {
    const screen = this.#screen;
    await screen.scene('Authority only narrows');
    const permission = `github:read:${REPO}/pulls/456`;
    const terms = {
      agent: 'security-reviewer',
      task: 'Check #456 for double charges',
      permissions: [permission],
    };
    const helper = await this.#spawn(terms, reviewer.client);
    await screen.line('code-reviewer', 'starts a sub-session that may only read this pull request');
    const read = await this.#do(helper, 'read-pr', { pr: 456 });
    await screen.line('security-reviewer', 'reads the pull request', verdictOn(read, 'done'));
    const merge = await this.#do(helper, 'merge', { pr: 456 });
    await screen.line('security-reviewer', 'tries to merge it', verdictOn(merge, 'denied'));
    await reviewer.client.end({ id: helper.id });
  }

  async #merging(reviewer: Session, maintainer: Client): Promise<string> {
    const screen = this.#screen;
    await screen.scene('A merge waits for a person');
    verdictOn(
      await this.#do(reviewer, 'review', { pr: 456, body: 'The retries are bounded, and the tests pass.' }),
      'done',
    );
    const merge = await this.#do(reviewer, 'merge', { pr: 456 });
    await screen.line('code-reviewer', 'asks to merge #456', verdictOn(merge, 'pending'));
    const { id, observed } = await maintainer.show({ id: merge.approval! });
    await maintainer.approve({ id, reason: 'The tests pass' });
    await screen.line('maintainer', `approves this one merge, of commit ${observed?.head?.slice(0, 7)}`);
    const ended = await reviewer.client.wait({ id: merge.id, wait: 60 });
    await screen.line('Charter', 'checks that the commit is the same, and merges', verdictOn(ended, 'done'));
    return merge.id;
  }

  async #learning(merge: string, maintainer: Client): Promise<void> {
    const screen = this.#screen;
    await screen.scene('It goes wrong, and the failure becomes a rule');
    const note = 'Checkout was down for 20 minutes';
    await maintainer.outcome({ about: merge, ok: false, note });
    await screen.line('maintainer', `records a failure: “${note}”`);
    const { id, details } = await awaited(
      'the proposal',
      async () => (await maintainer.proposals()).items[0],
    );
    const { failures, successes, evidence } = details!.backtest as Backtest;
    await screen.line(MODEL, ANALYSIS.rootCause);
    await screen.line('', `Proposed: “${ANALYSIS.heuristic.text}”`);
    await screen.line('Charter', `back-tests that on history, and calls the evidence ${evidence}:`);
    await screen.line(
      '',
      `it catches ${failures.flagged} of ${failures.total} failures, and stops ${successes.flagged} of ${successes.total} good merges`,
    );
    const { version } = await maintainer.approve({ id });
    await screen.line('maintainer', `accepts it, which makes version ${version} of the charter`);
    await screen.aside('Models advise. Only people grant.');
  }

  async #repeat(): Promise<string> {
    const screen = this.#screen;
    const { github } = this.#standIns;
    await screen.scene('Another agent is about to make the same mistake');
    const bot = await this.#spawn({ agent: 'dependency-bot', task: 'Merge the routine updates' });
    github.addPull(REPO, 457, { title: 'Update the payment library', base: 'release' });
    github.addPull(REPO, 458, { title: 'Update the payment library' });
    const repeat = await this.#do(bot, 'merge', { pr: 457 });
    await screen.line('dependency-bot', 'tries to merge #457 into release', verdictOn(repeat, 'denied'));
    const sound = await this.#do(bot, 'merge', { pr: 458 });
    await screen.line('dependency-bot', 'merges #458 into main', verdictOn(sound, 'done'));
    await screen.aside('This agent may merge without asking. The new rule holds for it too.');
    return repeat.id;
  }

  /** So that the console has a decision to make. */
  async #leaveWorkWaiting(): Promise<void> {
    const { reviewer } = await this.#takeUp(459, 'Give each retry an idempotency key', 'main');
    verdictOn(await this.#do(reviewer, 'read-pr', { pr: 459 }), 'done');
    verdictOn(await this.#do(reviewer, 'merge', { pr: 459 }), 'pending');
  }
}
