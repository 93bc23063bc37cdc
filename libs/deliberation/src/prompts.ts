import { own, type Charter } from '@charter/charter';
import { assemblePrompt, personaOf, type Briefing } from '@charter/constitution';
import type { Ground, Speaker } from '@charter/contracts';
import { asData, DATA_NOTICE, type Prompt } from '@charter/models';
import { objectionsThatAre, type Brief, type Spoken, type Step } from './procedure.ts';

const FRAMING: Record<Speaker, string> = {
  planner:
    'You are the planner. Make the honest case for going ahead with the matter as it stands. ' +
    'Answer each open objection, and concede it if it is right.',
  critic:
    'You are the critic. Suppose that the matter went ahead and turned out badly, and find out why. ' +
    'Raise each real objection once. Withdraw an open one only when evidence has answered it; otherwise it stands.',
  adjudicator:
    'You are the adjudicator. The argument is over, and you must rule now. List the objections that you uphold; ' +
    'the others are kept as dissent. Rule "proceed" only if no objection is upheld and every ground of challenge ' +
    'is answered, "stop" if it should not happen, and "unsure" if a person should decide.',
  party: 'You speak for one side of a dispute. Make its honest case from what that side holds.',
  'constitutional-adjudicator':
    "You are the constitutional adjudicator. Rule by the organisation's VALUES alone, in their order, and cite the " +
    'ones that decide. No domain and no soul can outweigh them. If they do not settle it, "neither" prevails and ' +
    'an executive decides.',
};

const SHARED =
  'State conclusions and the evidence for them briefly, and leave your working out. ' +
  `Cite only ids that appear in square brackets outside the data. ${DATA_NOTICE}`;

const GROUND: Record<Ground['kind'], string> = {
  unless: 'It is allowed unless',
  heuristic: 'It matches this heuristic:',
  threshold: 'It meets this risk threshold:',
};

const TOPIC_LENGTH = 2_000;

export function domainsOf({ workspaces }: Charter, workspace: string, agent: string | undefined): string[] {
  const domain = agent && own(own(workspaces, workspace)?.agents ?? {}, agent)?.domain;
  return domain ? [domain] : [];
}

/** Each party to a dispute carries its own constitution, and whoever rules on one carries only the global values. */
function standingFor(brief: Brief, { speaker, role, party = '' }: Step): string {
  const { charter, workspace, agent, grounds, matter } = brief;
  const { constitution } = charter;
  if (speaker === 'constitutional-adjudicator') {
    const soul = personaOf(constitution, speaker).soul ? speaker : 'adjudicator';
    return assemblePrompt({ ...constitution, heuristics: [], heuristicNotes: '' }, { agent: soul }).system;
  }
  const briefing: Briefing = {
    workspace,
    agent: role,
    about: agent ? [agent] : [],
    domains: domainsOf(charter, workspace, agent),
    action: brief.kind === 'challenge' ? String(matter.action) : undefined,
    topic: [...grounds.map(({ text }) => text), JSON.stringify(matter)].join(' ').slice(0, TOPIC_LENGTH),
    required: grounds.filter(({ kind }) => kind === 'heuristic').map(({ id }) => id),
  };
  const [side, name = ''] = party.split(':');
  if (side === 'domain') briefing.domains = [name];
  if (side === 'agent')
    Object.assign(briefing, { agent: name, domains: domainsOf(charter, workspace, name) });
  const { skills } = own(own(charter.workspaces, workspace)?.agents ?? {}, briefing.agent ?? role) ?? {};
  return assemblePrompt(constitution, { ...briefing, skills }).system;
}

function subjectOf({ kind, grounds, parties }: Brief, { party }: Step): string {
  if (parties) return `A dispute between ${parties.join(' and ')}.${party ? ` You speak for ${party}.` : ''}`;
  if (kind === 'question') return 'A plan has been put up for deliberation.';
  const lines = grounds.map(({ id, kind, text }) => `- [${id}] ${GROUND[kind]} ${text}`);
  return `An agent wants to make one call, which cannot be altered. It is challenged on these grounds:\n${lines.join('\n')}`;
}

/** Only the charter and our own words are instructions. Earlier turns may echo an argument, so they are data too. */
export function promptFor(brief: Brief, turns: readonly Spoken[], step: Step): Prompt {
  const open = objectionsThatAre(turns, 'open');
  const content = [
    subjectOf(brief, step),
    asData('matter', brief.matter),
    ...turns.map(({ speaker, party, round, points }) =>
      asData('turn', { by: party ?? speaker, round, points }),
    ),
    open.length > 0 ? `Open objections: ${open.join(', ')}.` : [],
  ];
  return {
    system: `${standingFor(brief, step)}# YOUR PART\n\n${FRAMING[step.speaker]}\n\n${SHARED}`,
    messages: [{ role: 'user', content: content.flat().join('\n\n') }],
  };
}
