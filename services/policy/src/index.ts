import { Module } from '@nestjs/common';
import { Administration } from './administration.ts';
import { Amendments } from './amendments.ts';
import { Approvals } from './approvals.ts';
import { AUDIT } from './audit/index.ts';
import { Authoriser } from './authoriser.ts';
import { Constitutions } from './constitutions.ts';
import { ControlLog } from './control-log.ts';
import { Experiments } from './experiments.ts';
import { Founding } from './founding.ts';
import { Identities } from './identities.ts';
import { Ladder } from './ladder.ts';
import { LimitCounter } from './limit-counter.ts';
import { MemoryAccess } from './memory-access.ts';
import { Outcomes } from './outcomes.ts';
import { Reviews } from './reviews.ts';
import { Rulings } from './rulings.ts';
import { Runs } from './runs.ts';
import { Sessions } from './sessions.ts';
import { Tokens } from './tokens.ts';
import { Trees } from './trees.ts';
import { Work } from './work.ts';

@Module({
  providers: [
    ControlLog,
    Trees,
    ...AUDIT,
    LimitCounter,
    Founding,
    Identities,
    Amendments,
    Administration,
    Tokens,
    Sessions,
    MemoryAccess,
    Constitutions,
    Authoriser,
    Approvals,
    Reviews,
    Ladder,
    Experiments,
    Rulings,
    Runs,
    Outcomes,
    Work,
  ],
  exports: [Founding],
})
export class PolicyModule {}

export { ControlLog, Founding };
export { decideRecovery, decideRestore } from './rules/recovery.ts';
