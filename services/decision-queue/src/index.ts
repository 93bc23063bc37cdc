import { Module } from '@nestjs/common';
import { Activity } from './activity.ts';
import { Feed } from './feed.ts';
import { Beliefs } from './beliefs.ts';
import { Briefing } from './briefing.ts';
import { CharterVersions } from './charter-versions.ts';
import { Consequences } from './consequences.ts';
import { Clauses } from './clauses.ts';
import { Graph } from './graph.ts';
import { Keeper } from './keeper.ts';
import { Lanes } from './lanes.ts';
import { Metrics } from './metrics.ts';
import { Neighbours } from './neighbours.ts';
import { Outcomes } from './outcomes.ts';
import { Queue } from './queue.ts';
import { Reasoning } from './reasoning.ts';
import { Receipts } from './receipts.ts';
import { Records } from './records.ts';
import { Settling } from './settling.ts';
import { Spending } from './spending.ts';
import { Statistics } from './statistics.ts';
import { Work } from './work.ts';
import { Triage } from './triage.ts';

@Module({
  providers: [
    Records,
    Keeper,
    Receipts,
    Feed,
    Activity,
    Spending,
    Statistics,
    Clauses,
    Triage,
    Queue,
    Neighbours,
    Graph,
    CharterVersions,
    Lanes,
    Beliefs,
    Metrics,
    Consequences,
    Settling,
    Work,
    Outcomes,
    Reasoning,
    Briefing,
  ],
})
export class DecisionQueueModule {}
