import { Module } from '@nestjs/common';
import { Charters } from './charters.ts';
import { Docket } from './docket.ts';
import { Hearings } from './hearings.ts';
import { Minutes } from './minutes.ts';
import { ModelList } from './model-list.ts';
import { Prompts } from './prompts.ts';
import { Questions } from './questions.ts';

@Module({ providers: [Charters, Minutes, Hearings, Docket, Questions, ModelList, Prompts] })
export class DialecticModule {}
