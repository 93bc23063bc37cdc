import { Module } from '@nestjs/common';
import { Charters } from './charters.ts';
import { ModelList } from './model-list.ts';
import { Prompts } from './prompts.ts';

@Module({ providers: [Charters, ModelList, Prompts] })
export class DialecticModule {}
