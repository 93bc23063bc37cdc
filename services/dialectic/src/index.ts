import { Module } from '@nestjs/common';
import { Charters } from './charters.ts';
import { ModelList } from './model-list.ts';

@Module({ providers: [Charters, ModelList] })
export class DialecticModule {}
