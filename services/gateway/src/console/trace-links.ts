import { Bus } from '@charter/bus';
import { Problem, verbs } from '@charter/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Dispatcher } from '../edge/dispatcher.ts';

/** Gives people a link from each record to its trace, where `CHARTER_TRACE_URL` says where traces are kept. */
@Injectable()
export class TraceLinks implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly dispatcher: Dispatcher,
  ) {}

  onModuleInit(): void {
    const template = process.env.CHARTER_TRACE_URL?.trim();
    if (!template) return;
    if (!/^https?:\/\/.+\{trace\}/i.test(template))
      throw new Problem(
        'invalid',
        'CHARTER_TRACE_URL must be an http(s) address that holds {trace}, such as https://jaeger.example.com/trace/{trace}.',
      );
    for (const verb of [verbs.why, verbs.impact]) {
      this.dispatcher.handle(verb, async (asked) => {
        const graph = await this.bus.call(verb, asked);
        if (asked.caller.kind !== 'member') return graph;
        const nodes = graph.nodes.map((node) => ({
          ...node,
          traceUrl: node.trace && template.replaceAll('{trace}', node.trace),
        }));
        return { ...graph, nodes };
      });
    }
  }
}
