import { Bus } from '@charter/bus';
import type { Charter, Files } from '@charter/charter';
import { CONTROL_STREAM, learning, Problem, type Lessons, type ProposeRequest } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { logger } from '@charter/telemetry';
import { Injectable } from '@nestjs/common';

export interface Standing extends Omit<Lessons, 'charter'> {
  charter: Charter;
  files: Files;
}

/** What policy holds, and the way to propose a change to it. This service decides nothing. */
@Injectable()
export class Proposer {
  private latest: { revision: number; charter: Charter; files: Files } | undefined;

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
  ) {}

  async standing(): Promise<Standing> {
    const { charter: revision, ...lessons } = await this.bus.call(learning.lessons, {});
    let { latest } = this;
    if (latest?.revision !== revision) {
      const { facts } = (await this.journal.entry<'charter.applied'>(CONTROL_STREAM, revision)).event;
      this.latest = latest = { revision, charter: facts.charter as Charter, files: facts.files };
    }
    return { ...lessons, charter: latest.charter, files: latest.files };
  }

  /** For a person, who is told why if it adds nothing. */
  async insist(request: ProposeRequest): Promise<string> {
    const { id, state } = await this.bus.call(learning.propose, request);
    if (state === 'made') return id;
    throw new Problem(
      'conflict',
      `The same was proposed as ${id}, which ${state === 'open' ? 'waits for review' : `was ${state}`}.`,
    );
  }

  /** For the service's own ideas. One that policy will not take comes back as `refused`, and is not retried. */
  async offer(request: ProposeRequest): Promise<{ id?: string; made?: boolean; refused?: string }> {
    try {
      const { id, state } = await this.bus.call(learning.propose, request);
      return { id, made: state === 'made' };
    } catch (error) {
      if (!(error instanceof Problem) || ['unavailable', 'internal'].includes(error.code)) throw error;
      logger.info({ summary: request.summary, cause: error.message }, 'A proposal was not taken');
      return { refused: error.message };
    }
  }
}
