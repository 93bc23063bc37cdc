import { text } from 'node:stream/consumers';
import {
  verifyCheckpoint,
  verifyExport,
  verifyReceipt,
  type Attested,
  type Fault,
  type Finding,
  type Proven,
  type Trust,
  type Verified,
} from '@charter/replay';
import { EXIT, Failure } from '../exit.ts';
import { record } from '../terminal/layout.ts';
import { oneLine, print, printJson } from '../terminal/output.ts';
import { showingProgress, type Report } from '../terminal/progress.ts';
import { peek, readCheckpoint, readKeys } from './files.ts';

export interface VerifyOptions {
  key: string;
  checkpoint?: string;
  json?: boolean;
}

function some(count: number, thing: string): string {
  return `${count.toLocaleString('en')} ${thing}${count === 1 ? '' : 's'}`;
}

function describeFault({ reason, line, event, action }: Fault): string {
  const where = [
    line && `line ${line}`,
    event && `${event.type}${action ? ` of ${action}` : ''}, event ${event.revision} of ${event.stream}`,
  ].filter(Boolean);
  return `${oneLine(`Verification failed${where.length > 0 ? ` at ${where.join(': ')}` : ''}.`)}\n${oneLine(reason)}`;
}

function describeCheckpoint({ checkpoint: { size, at }, extends: earlier }: Attested): string {
  const signed = `The checkpoint covers ${some(size, 'event')}, and was signed at ${at}.`;
  return earlier === undefined
    ? signed
    : `${signed}\nThe ${some(earlier, 'event')} of the earlier checkpoint are unchanged.`;
}

function describeExport(found: Verified): string {
  const { events, grants, actions, approved, shadowed, erased, withheld, notDerived, period } = found;
  return [
    `Verified ${some(events, 'event')}, ${some(grants, 'grant')} and ${some(actions, 'authorisation')}, of which ${approved} waited for an approval or ruling.`,
    period &&
      `The period runs from ${period.since ?? 'the start'} to ${period.until ?? 'the checkpoint'}. Nothing outside it was judged.`,
    describeCheckpoint(found),
    shadowed > 0 && `${some(shadowed, 'call')} ran unchecked in a shadow period.`,
    erased > 0 && `The content of ${some(erased, 'event')} was erased, and the log records each erasure.`,
    withheld > 0 && `The content of ${some(withheld, 'event')} was left out of the export.`,
    notDerived.count > 0 &&
      `${some(notDerived.count, 'authorisation')} could not be re-derived in full, as a condition reads arguments that are not here: ${notDerived.actions.join(', ')}${notDerived.count > notDerived.actions.length ? ' and more' : ''}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

function describeReceipt({ receipt, sessions, grant, checkpoint, ...rest }: Proven): string {
  const chain = sessions.map(({ id, agent }) => `${agent} (${id})`).join(' > ');
  const authority = grant ? `${grant.scope}, under version ${grant.charter} of the charter` : 'none was used';
  const fields = record({
    ...rest,
    ok: undefined,
    sessions: chain,
    grant: authority,
    approvedBy: grant?.approvedBy,
  });
  return `Verified the receipt of ${oneLine(receipt)}.\n${fields}\n${describeCheckpoint({ checkpoint })}`;
}

async function documentIn<Document>(file: string, pieces: AsyncIterable<string>): Promise<Document> {
  const whole = await text(pieces);
  try {
    return JSON.parse(whole) as Document;
  } catch (error) {
    throw new Failure(`${file} is not whole: ${(error as Error).message}.`);
  }
}

function show<Summary>(
  finding: Finding<Summary>,
  describe: (summary: Summary) => string,
  json?: boolean,
): number {
  if (json) printJson(finding);
  else print(finding.ok ? describe(finding) : describeFault(finding));
  return finding.ok ? EXIT.done : EXIT.failed;
}

async function* counted(pieces: AsyncIterable<string>, report: Report): AsyncGenerator<string> {
  let lines = 0;
  for await (const piece of pieces) {
    yield piece;
    report((lines += piece.split('\n').length - 1), 'lines');
  }
}

export async function verify(file: string, { key, checkpoint, json }: VerifyOptions): Promise<number> {
  const earlier = checkpoint === undefined ? undefined : (await readCheckpoint(checkpoint)).signed;
  const trust: Trust = { keys: await readKeys(key), earlier };
  const { opening, pieces } = await peek(file);
  // An export with every event removed is only its last line, which must not pass for a checkpoint file.
  const kind = /^\s*\{\s*"(receipt|size)"/.exec(opening)?.[1];
  if (!kind) {
    const finding = await showingProgress('Verifying', (report) =>
      verifyExport(counted(pieces, report), trust),
    );
    return show(finding, describeExport, json);
  }
  if (kind === 'size')
    return show(verifyCheckpoint(await documentIn(file, pieces), trust), describeCheckpoint, json);
  if (earlier)
    throw new Failure(
      'A receipt cannot be compared with an earlier checkpoint. Give it as --checkpoint when you verify a later export.',
      EXIT.usage,
    );
  return show(verifyReceipt(await documentIn(file, pieces), trust), describeReceipt, json);
}
