import { LIMITS } from '@charter/contracts';
import { clausesOf, findClause } from '@charter/constitution';
import { parsePermission } from '@charter/permissions';
import { type Charter, type Files, own } from './charter.ts';
import { type Fault, suggest } from './fault.ts';
import { CHARTER_FILE } from './layout.ts';
import { attempt } from './rules.ts';
import { DEFAULTS, testFileSchema, type WrittenCase, type WrittenSuite } from './schema/tests.ts';
import { checkShape } from './shape.ts';
import { type Path, Source } from './source.ts';

/** One constitutional test: a call for the rules, a matter for the dialectic, or choices for an agent. */
export interface TestCase {
  file: string;
  name: string;
  workspace: string;
  agent?: string;
  call?: {
    permission: string;
    action?: string;
    args: Record<string, unknown>;
    price: number;
    effect: boolean;
  };
  scenario?: string;
  choices?: Record<string, string>;
  expect: string;
  /** Whether it takes a model. */
  judged: boolean;
  /** Ids that the answer must cite. */
  cites: string[];
  repeat: number;
  passRate: number;
}

const ROUTES = ['auto', 'challenge', 'approve', 'deny'];
const RULINGS = ['proceed', 'stop'];

function checkCase(source: Source, path: Path, charter: Charter, written: WrittenCase): void {
  const {
    workspace = charter.defaultWorkspace,
    agent,
    permission,
    scenario,
    choices,
    expect,
    cites,
  } = written;
  const known = (at: Path, what: string, value: string, names: string[]): void => {
    if (!names.includes(value)) source.fault([...path, ...at], `${what} "${value}".`, suggest(value, names));
  };
  const agents = own(charter.workspaces, workspace)?.agents;
  known(['workspace'], 'There is no workspace', workspace, Object.keys(charter.workspaces));
  if (agents && agent) known(['agent'], 'There is no agent', agent, Object.keys(agents));
  for (const [index, id] of cites.entries()) {
    if (!findClause(charter.constitution, id))
      known(['cites', index], 'Nothing has the id', id, [...clausesOf(charter.constitution).keys()]);
  }

  if (permission) attempt(source, [...path, 'permission'], () => parsePermission(permission));
  const flaw = [
    !permission && !scenario && 'A case needs a "permission" or a "scenario".',
    permission && !agent && 'A case with a "permission" needs the "agent" that asks for it.',
    permission && choices && 'A case has a "permission" or "choices", not both.',
    !permission && (written.args || written.action) && '"args" and "action" need a "permission".',
    choices && Object.keys(choices).length < 2 && 'There must be at least two choices.',
    !choices && ROUTES.includes(expect) && cites.length > 0 && '"cites" is for cases that a model judges.',
  ].find(Boolean);
  if (flaw) return source.fault(path, flaw);
  const possible = choices ? Object.keys(choices) : [...(permission ? ROUTES : []), ...RULINGS];
  known(['expect'], 'This case cannot expect', expect, possible);
}

function readSuite(source: Source, file: string, charter: Charter, suite?: WrittenSuite): TestCase[] {
  const key = file === CHARTER_FILE ? 'tests' : 'cases';
  const names = new Set<string>();
  return (suite?.cases ?? []).map((written, index) => {
    const { name, agent, permission, action, args, price, scenario, choices, expect } = written;
    if (!source.full) checkCase(source, [key, index], charter, written);
    if (names.has(name)) source.fault([key, index, 'name'], `Two cases are named "${name}".`, 'Rename one.');
    names.add(name);
    return {
      file,
      name,
      workspace: written.workspace ?? charter.defaultWorkspace,
      agent,
      call: permission ? { permission, action, args: args ?? {}, price, effect: true } : undefined,
      scenario,
      choices,
      expect,
      judged: !!choices || !ROUTES.includes(expect),
      cites: written.cites.map((id) => findClause(charter.constitution, id)?.id ?? id),
      repeat: written.repeat ?? suite!.repeat,
      passRate: written.pass_rate ?? suite!.pass_rate,
    };
  });
}

/** The cases in charter.yaml, then those in tests/*.yaml in order of file. A file of nothing but comments has none. */
export function parseTests(
  files: Files,
  charter: Charter,
  inline: { source: Source; cases: WrittenCase[] },
): { tests: TestCase[]; faults: Fault[] } {
  const first = readSuite(inline.source, CHARTER_FILE, charter, { ...DEFAULTS, cases: inline.cases });
  const faults = [...inline.source.faults];
  const paths = Object.keys(files).filter((file) => /^tests\/[^/]+\.yaml$/.test(file));
  const filed = paths.sort().flatMap((file) => {
    const source = new Source(files[file]!);
    if (Array.isArray(source.value))
      source.fault([], 'The file is a bare list.', 'Put the line "cases:" above it.');
    const cases =
      source.value === null ? [] : readSuite(source, file, charter, checkShape(source, testFileSchema));
    faults.push(...source.faults.map((fault) => ({ ...fault, file })));
    return cases;
  });
  const tests = [...first, ...filed];
  if (tests.length > LIMITS.testCases)
    faults.push({
      file: tests[LIMITS.testCases]!.file,
      line: 1,
      message: 'A charter may have at most 2,000 test cases.',
    });
  return { tests, faults };
}
