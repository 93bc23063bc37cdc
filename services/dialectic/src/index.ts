import { Module } from '@nestjs/common';
import { Charters } from './charters.ts';
import { Docket } from './docket.ts';
import { Hearings } from './hearings.ts';
import { Leases } from './leases.ts';
import { Minutes } from './minutes.ts';
import { ModelList } from './model-list.ts';
import { Prompts } from './prompts.ts';
import { Questions } from './questions.ts';

@Module({ providers: [Charters, Leases, Minutes, Hearings, Docket, Questions, ModelList, Prompts] })
export class DialecticModule {}
