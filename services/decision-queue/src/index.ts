import { Module } from '@nestjs/common';
import { Activity } from './activity.ts';
import { Graph } from './graph.ts';
import { Keeper } from './keeper.ts';
import { Queue } from './queue.ts';
import { Records } from './records.ts';

@Module({ providers: [Records, Keeper, Activity, Queue, Graph] })
export class DecisionQueueModule {}
