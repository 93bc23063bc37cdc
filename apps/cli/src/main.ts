import { Command } from 'commander';
import { addServeCommands } from './serve/commands.ts';

const program = new Command('charter');
addServeCommands(program);
await program.parseAsync();
