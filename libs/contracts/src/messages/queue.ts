import { message } from '../message.ts';

/** The ids of a workspace's queue items, most urgent first. */
export const waitingItems = message<{ workspace: string }, string[]>('decision-queue', 'waiting items');
