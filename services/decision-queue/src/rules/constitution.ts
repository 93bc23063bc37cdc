import type { Charter } from '@charter/charter';
import { clausesOf, type Heuristic } from '@charter/constitution';
import type { Event } from '@charter/contracts';
import type { Changes } from '@charter/read-models';
import { countHits, homesOf, recordEdition } from './clauses.ts';
import { draw, link } from './graph.ts';

const RECORD_ID = /\b[a-z]{3}_[a-z\d_]{6,}\b/g;

export function projectConstitution(event: Event, changes: Changes): void | Promise<void> {
  switch (event.type) {
    case 'charter.applied':
      drawClauses(event, changes);
      return recordEdition(event, changes);
    case 'action.authorised':
    case 'action.denied':
    case 'action.proposed':
    case 'action.shadowed': {
      const { id, heuristics } = event.facts;
      if (!heuristics) return;
      countHits(event, changes, id, heuristics);
      link(changes, id, { matched: heuristics.map((fired) => fired.id) });
    }
  }
}

/** Values, heuristics and axioms, as last applied. One that is retired stays, for what still cites it. */
function drawClauses(event: Event<'charter.applied'>, changes: Changes): void {
  const { version, charter } = event.facts;
  for (const clause of clausesOf((charter as Charter).constitution).values()) {
    const { id, text, range, provenance, ...details } = clause as Heuristic;
    const [type = ''] = id.split(':');
    // A node belongs to one workspace or to all, so the words of one that only some share are left off.
    const [only, another] = homesOf(clause, charter as Charter) ?? [];
    const where = only && !another ? { workspace: only } : {};
    if (another) {
      draw(event, changes, { id, type, label: id, details: { source: clause.source, version } });
      continue;
    }
    const records = provenance?.match(RECORD_ID);
    const origin = provenance && !records ? id.replace(type, 'provenance') : undefined;
    if (origin) draw(event, changes, { id: origin, type: 'provenance', label: provenance!, ...where });
    const node = {
      id,
      type,
      label: text.replaceAll('**', ''),
      details: { ...details, provenance, version },
      ...where,
    };
    draw(event, changes, node, { 'learnt-from': records ?? origin });
  }
}
