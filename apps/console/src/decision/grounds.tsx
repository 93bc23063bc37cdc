import type { Backtest, Opinion, QueueItem } from '@charter/contracts';
import type { ReactNode } from 'react';
import { PACE, useList, useVerb } from '../api.ts';
import { Section } from '../ui/layout.tsx';
import { Code, Details, Diff, Facts, RecordLink, Text } from '../ui/text.tsx';
import { BacktestView } from './backtest.tsx';
import { Plan } from './plan.tsx';
import { kindOf, wordingOf } from './wording.ts';

/** The details that have a view of their own. */
type Known = Partial<Opinion & { backtest: Backtest; heldOut: Backtest; match: string }>;

/** Why a person is asked, and the evidence that they should weigh. */
export function Grounds({ item }: { item: QueueItem }): ReactNode {
  const { id, rule, reason, evidence = [], permission, action } = item;
  const { deliberation, ruling, objections, dissent, backtest, heldOut, match, ...rest } = (item.details ??
    {}) as Known;
  const isProposal = kindOf(id) === 'prp';
  return (
    <>
      <Section title={isProposal ? 'The proposal' : 'Why you are asked'}>
        <Facts
          of={{
            [['qst', 'cnc'].includes(kindOf(id)) ? wordingOf(item).name : 'Reason']: reason,
            Permission: !action && permission && <Code>{permission}</Code>,
            Rule: rule && <Code>{rule}</Code>,
            About: !action && !permission && !isProposal && item.about !== id && (
              <RecordLink id={item.about} />
            ),
            Evidence:
              evidence.length > 0 &&
              evidence.map((piece) => (
                <div key={piece.id}>
                  <RecordLink id={piece.id}>
                    <Text>{piece.label}</Text>
                  </RecordLink>
                </div>
              )),
          }}
        />
        <Details of={{ ...rest, ...(backtest && { evidence: undefined }) }} />
        <Facts of={{ Match: match && <Code>{match}</Code> }} />
      </Section>
      {(ruling ?? objections?.length) ? (
        <Section
          title="The dialectic"
          aside={deliberation && <RecordLink id={deliberation}>Every turn</RecordLink>}
        >
          <Facts of={{ Ruling: ruling, Objections: objections?.join('\n'), Dissent: dissent?.join('\n') }} />
        </Section>
      ) : null}
      {heldOut && <BacktestView title="Back-test on held-out runs" of={heldOut} />}
      {backtest && <BacktestView title="Back-test on all history" of={backtest} />}
      {isProposal && <Proposed id={id} />}
    </>
  );
}

/** A proposal to review tools, or to run an experiment, changes no file. */
function Proposed({ id }: { id: string }): ReactNode {
  const { items } = useList('proposals', {}, { pace: PACE.never });
  return (
    items?.find((proposal) => proposal.id === id)?.kind === 'charter' && (
      <>
        <Change id={id} />
        <Plan id={id} />
      </>
    )
  );
}

function Change({ id }: { id: string }): ReactNode {
  const { data, error } = useVerb('patch', { id }, { pace: PACE.never });
  return (
    <Section title="The change to the charter">
      {data ? (
        <Diff patch={data.patch} />
      ) : (
        <p className="muted">
          <Text>{error?.message ?? '…'}</Text>
        </p>
      )}
    </Section>
  );
}
