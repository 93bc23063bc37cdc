import { own, type Charter } from '@charter/charter';
import { Problem } from '@charter/contracts';

/** Spells each side of a dispute as `domain:NAME`, `agent:NAME` or `values`. A bare name does if it is unambiguous. */
export function partiesOf(charter: Charter, workspace: string, written: readonly string[]): [string, string] {
  const known = [
    'values',
    ...Object.keys(charter.constitution.domains).map((name) => `domain:${name}`),
    ...Object.keys(own(charter.workspaces, workspace)?.agents ?? {}).map((name) => `agent:${name}`),
  ];
  const [first, second] = written.map((name) => {
    const wanted = name.toLowerCase();
    const exact = known.find((party) => party.toLowerCase() === wanted);
    const [party, other] = exact
      ? [exact]
      : known.filter((one) => one.split(':')[1]?.toLowerCase() === wanted);
    if (other) throw new Problem('invalid', `"${name}" could be ${party} or ${other}. Write one of those.`);
    if (!party)
      throw new Problem('not-found', `"${name}" cannot be a party. These can: ${known.join(', ')}.`);
    return party;
  });
  if (first === second) throw new Problem('invalid', 'A dispute needs two different parties.');
  return [first!, second!];
}
