import { Module } from '@nestjs/common';
import { Charters } from './charters.ts';
import { Docket } from './docket.ts';
import { Hearings } from './hearings.ts';
import { Minutes } from './minutes.ts';
import { ModelList } from './model-list.ts';
import { Prompts } from './prompts.ts';
import { Questions } from './questions.ts';
import { Oversight } from './runs/oversight.ts';
import { Roster } from './runs/roster.ts';
import { Runner } from './runs/runner.ts';
import { Thinker } from './runs/thinker.ts';
import { Transcripts } from './runs/transcripts.ts';

const RUNS = [Transcripts, Thinker, Runner, Roster, Oversight];

@Module({ providers: [Charters, Minutes, Hearings, Docket, Questions, ModelList, Prompts, ...RUNS] })
export class DialecticModule {}
