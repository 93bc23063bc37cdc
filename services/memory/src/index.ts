import { Module } from '@nestjs/common';
import { Access } from './access.ts';
import { Aftermath } from './aftermath.ts';
import { Directory } from './directory.ts';
import { Episodes } from './episodes.ts';
import { Reading } from './reading.ts';
import { Recalls } from './recalls.ts';
import { Shelves } from './shelves.ts';
import { Writing } from './writing.ts';

@Module({ providers: [Directory, Shelves, Access, Recalls, Episodes, Aftermath, Writing, Reading] })
export class MemoryModule {}
