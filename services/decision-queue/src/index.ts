import { Module } from '@nestjs/common';
import { Activity } from './activity.ts';
import { Feed } from './feed.ts';
import { Graph } from './graph.ts';
import { Keeper } from './keeper.ts';
import { Queue } from './queue.ts';
import { Records } from './records.ts';
import { Spending } from './spending.ts';
import { Triage } from './triage.ts';

@Module({ providers: [Records, Keeper, Feed, Activity, Spending, Triage, Queue, Graph] })
export class DecisionQueueModule {}
