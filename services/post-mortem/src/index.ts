import { Module } from '@nestjs/common';
import { Analyst } from './analyst.ts';
import { Auditor } from './auditor.ts';
import { Backtests } from './backtests.ts';
import { Gardener } from './gardener.ts';
import { History } from './history.ts';
import { Imports } from './imports.ts';
import { Incidents } from './incidents.ts';
import { Inquiry } from './inquiry.ts';
import { Ladder } from './ladder.ts';
import { Lessons } from './lessons.ts';
import { Plans } from './plans.ts';
import { PostMortems } from './post-mortems.ts';
import { Progress } from './progress.ts';
import { Proposer } from './proposer.ts';
import { Rounds } from './rounds.ts';
import { Scientist } from './scientist.ts';
import { Tables } from './tables.ts';

@Module({
  providers: [
    ...[Tables, Proposer, History, Progress, Backtests, Imports, Lessons],
    ...[Incidents, Analyst, Inquiry, PostMortems],
    ...[Gardener, Scientist, Auditor, Rounds],
    ...[Ladder, Plans],
  ],
})
export class PostMortemModule {}
