import { kindOf, type Event } from '@charter/contracts';
import type { Changes } from '@charter/read-models';
import { draw, link } from './graph.ts';

/** The nodes that lead from a heuristic back to the failure that it was learnt from. */
export function projectLearning(event: Event, changes: Changes): void {
  switch (event.type) {
    case 'postmortem.concluded': {
      const { id, finding, trigger, proposal, heuristic, model } = event.facts;
      const node = { id, type: 'post-mortem', label: finding, details: { trigger, model }, shows: true };
      // So that `why` leads from an action that failed to what was learnt from it.
      for (const cause of event.causes ?? [])
        if (kindOf(cause) === 'out') link(changes, cause, { 'examined-in': id });
      return draw(event, changes, node, {
        examined: event.causes,
        'led-to': proposal,
        'covered-by': heuristic,
      });
    }
    case 'run.imported': {
      const { id, ok, ...details } = event.facts;
      const node = { id, type: 'imported-run', label: ok ? 'ok' : 'failed', details };
      return draw(event, changes, node, { 'imported-by': event.principal });
    }
    case 'experiment.started': {
      const { id, heuristic, was, ...details } = event.facts;
      const node = { id, type: 'experiment', label: 'running', details };
      return draw(event, changes, node, { suspends: heuristic, 'caused-by': event.causes });
    }
    case 'trust.demoted': {
      const { id, rule, ...details } = event.facts;
      const label = `${details.agent} is at stage ${details.stage} for ${details.pattern}`;
      return draw(
        event,
        changes,
        { id, type: 'demotion', label, details },
        { demotes: rule, 'caused-by': event.causes },
      );
    }
    case 'experiment.enrolled':
      return link(changes, event.facts.session, { [`${event.facts.arm}-in`]: event.facts.id });
    case 'experiment.ended':
      return changes.patch('Node', event.facts.id, { label: `ended: ${event.facts.why}` });
  }
}
