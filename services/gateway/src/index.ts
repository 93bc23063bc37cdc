import { Module } from '@nestjs/common';
import { Catalogue } from './catalogue/catalogue.ts';
import { Charters } from './catalogue/charters.ts';
import { Connections } from './catalogue/connections.ts';
import { Finder } from './catalogue/finder.ts';
import { Integrations } from './catalogue/integrations.ts';
import { Teacher } from './catalogue/teacher.ts';
import { ConsolePages } from './console/pages.ts';
import { TraceLinks } from './console/trace-links.ts';
import { Admission } from './edge/admission.ts';
import { ComposedVerbs } from './edge/composed-verbs.ts';
import { Dispatcher } from './edge/dispatcher.ts';
import { HttpDoor } from './edge/http.ts';
import { McpDoor } from './edge/mcp/door.ts';
import { Tools } from './edge/mcp/tools.ts';
import { Executor } from './executor/executor.ts';
import { InFlight } from './executor/in-flight.ts';
import { Resumer } from './executor/resumer.ts';
import { Screener } from './executor/screener.ts';
import { Sender } from './executor/sender.ts';
import { Waiter } from './executor/waiter.ts';
import { Authenticator } from './identity/authenticator.ts';
import { SignIn } from './identity/sign-in.ts';
import { Hooks } from './intake/hooks.ts';
import { Intake } from './intake/intake.ts';
import { Schedules } from './intake/schedules.ts';
import { WorkVerbs } from './intake/work-verbs.ts';
import { Notifier } from './notifications/notifier.ts';
import { SlackClicks } from './notifications/slack-clicks.ts';
import { SecretVerbs } from './secrets/secret-verbs.ts';

@Module({
  providers: [
    Admission,
    Dispatcher,
    HttpDoor,
    McpDoor,
    Tools,
    Authenticator,
    SignIn,
    ConsolePages,
    TraceLinks,
    Charters,
    Connections,
    Catalogue,
    Teacher,
    Finder,
    ComposedVerbs,
    SecretVerbs,
    Notifier,
    SlackClicks,
    InFlight,
    Sender,
    Waiter,
    Executor,
    Resumer,
    Screener,
    Integrations,
    Intake,
    Hooks,
    Schedules,
    WorkVerbs,
  ],
})
export class GatewayModule {}
