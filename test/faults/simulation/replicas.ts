import { integrationIn } from '@charter/authority';
import type { Bus } from '@charter/bus';
import {
  createConnector,
  type Attempt,
  type Connector,
  type Outcome,
  type PreparedCall,
} from '@charter/connectors';
import type { Journal } from '@charter/event-log';
import { ProcessLifecycle } from '@charter/hosting';
import { StoredSnapshots, type ReadModels } from '@charter/read-models';
import { Redactor, type Secrets, type Signer, type Verifier } from '@charter/vault';
import { Charters } from '../../../services/gateway/src/catalogue/charters.ts';
import { Connection } from '../../../services/gateway/src/catalogue/connection.ts';
import type { Connections } from '../../../services/gateway/src/catalogue/connections.ts';
import type { Teacher } from '../../../services/gateway/src/catalogue/teacher.ts';
import { Dispatcher } from '../../../services/gateway/src/edge/dispatcher.ts';
import { Executor } from '../../../services/gateway/src/executor/executor.ts';
import { InFlight } from '../../../services/gateway/src/executor/in-flight.ts';
import { Resumer } from '../../../services/gateway/src/executor/resumer.ts';
import { Sender } from '../../../services/gateway/src/executor/sender.ts';
import { Waiter } from '../../../services/gateway/src/executor/waiter.ts';
import { Authenticator } from '../../../services/gateway/src/identity/authenticator.ts';
import { Administration } from '../../../services/policy/src/administration.ts';
import { Amendments } from '../../../services/policy/src/amendments.ts';
import { Approvals } from '../../../services/policy/src/approvals.ts';
import { Authoriser } from '../../../services/policy/src/authoriser.ts';
import { ControlLog } from '../../../services/policy/src/control-log.ts';
import { Experiments } from '../../../services/policy/src/experiments.ts';
import { Founding } from '../../../services/policy/src/founding.ts';
import { Identities } from '../../../services/policy/src/identities.ts';
import { LimitCounter } from '../../../services/policy/src/limit-counter.ts';
import { Outcomes } from '../../../services/policy/src/outcomes.ts';
import { Reviews } from '../../../services/policy/src/reviews.ts';
import { Sessions } from '../../../services/policy/src/sessions.ts';
import { Tokens } from '../../../services/policy/src/tokens.ts';
import { Trees } from '../../../services/policy/src/trees.ts';
import type { Deed } from '../shop.ts';
import type { Effect } from '../witness.ts';

export interface Keys {
  signer: Signer;
  verifier: Verifier;
}

/** What a replica stands on. */
export interface Ground extends Keys {
  bus: Bus;
  journal: Journal;
  models: ReadModels;
}

export function startPolicy({ bus, journal, models, signer }: Ground): Founding {
  const lifecycle = new ProcessLifecycle();
  const snapshots = new StoredSnapshots(models);
  const control = new ControlLog(journal, snapshots);
  const trees = new Trees(journal, snapshots, control, signer);
  const limits = new LimitCounter(journal, snapshots);
  for (const part of [
    new Identities(bus, control, trees),
    new Administration(bus, journal, control, new Amendments(bus, journal, control, lifecycle)),
    new Tokens(bus, control),
    new Sessions(bus, journal, control, trees, limits),
    new Authoriser(bus, control, trees, limits, new Experiments(bus, control, trees)),
    new Approvals(bus, control, trees, new Reviews(bus, journal, control, trees)),
    new Outcomes(bus, control, trees, lifecycle),
  ])
    part.onModuleInit();
  return new Founding(control, signer);
}

/** They hold no state that a run changes, and compiling their schemas would take most of its time. */
const connectors = new Map<string, Connector>();

/** The real connector prepares each call. Only its HTTP request is replaced. */
function connectionsTo(
  shop: (effect: Effect) => Promise<Outcome>,
  charters: Charters,
  bus: Bus,
): Connections {
  const get = (workspace: string, name: string): Connection => {
    const integration = integrationIn(charters.current.charter, workspace, name)!;
    const { digest, config } = integration;
    if (!connectors.has(digest))
      connectors.set(
        digest,
        createConnector(name, config, { files: {}, conceal() {}, secret: async () => '' }),
      );
    const prepare: Connector['prepare'] = async (deed, args) => {
      const prepared = await connectors.get(digest)!.prepare(deed, args);
      const send = ({ id }: Attempt) =>
        shop({ ...(prepared.args as unknown as Effect), deed: deed as Deed, key: prepared.settle && id });
      const settle: PreparedCall['settle'] = async (attempt) => {
        const sent = attempt.readOnly ? undefined : await send(attempt);
        return sent?.outcome === 'done' ? sent : undefined;
      };
      return { ...prepared, send, settle: prepared.settle && settle };
    };
    return new Connection(name, workspace, integration, { prepare } as Connector, bus, new Redactor());
  };
  return { get } as Connections;
}

export function startGateway(
  { bus, journal, models, verifier }: Ground,
  shop: (effect: Effect) => Promise<Outcome>,
): Dispatcher {
  const lifecycle = new ProcessLifecycle();
  const secrets = { redactor: new Redactor() } as Secrets;
  const teacher = { succeeded() {} } as unknown as Teacher;
  const charters = new Charters(bus, journal);
  const connections = connectionsTo(shop, charters, bus);
  const authenticator = new Authenticator(bus, charters);
  const dispatcher = new Dispatcher(bus, authenticator, secrets);
  const inFlight = new InFlight(lifecycle);
  const sender = new Sender(bus, journal, secrets, verifier, inFlight, teacher);
  const waiter = new Waiter(bus, dispatcher, inFlight);
  new Executor(
    bus,
    dispatcher,
    authenticator,
    charters,
    connections,
    secrets,
    inFlight,
    sender,
    waiter,
  ).onModuleInit();
  new Resumer(
    bus,
    journal,
    dispatcher,
    charters,
    connections,
    secrets,
    inFlight,
    sender,
    models,
    lifecycle,
  ).onApplicationBootstrap();
  return dispatcher;
}
