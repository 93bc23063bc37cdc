import {
  BUILT_IN,
  filesOf,
  type IntegrationConfig,
  outlinesOf,
  permissionPatterns,
  secretsOf,
} from '@charter/connectors/definitions';
import { HARNESS_VERBS, Problem } from '@charter/contracts';
import stringify from 'safe-stable-stringify';
import { type Files, type Integration, mapTable, own } from './charter.ts';
import { digest, isSafePath, SAFE_PATH_ADVICE } from './layout.ts';
import { checkDistinct, type Claim, claimsOf } from './names.ts';
import type { Path, Source } from './source.ts';
import { Vocabulary } from './vocabulary.ts';

type Table = Record<string, IntegrationConfig> | null | undefined;

interface Defined {
  integration: Integration;
  patterns: string[];
}

/** Permissions that Charter's own services ask for, with no integration behind them. */
const SERVICES: Record<string, string[]> = {
  harness: HARNESS_VERBS.map((verb) => `harness:${verb}:*`),
  memory: ['memory:read:*', 'memory:write:*'],
};

export const SERVICE_NAMES = Object.keys(SERVICES);

/** Resolves the organisation's integrations once, and each workspace's on top of them. */
export class Integrations {
  private readonly source: Source;
  private readonly files: Files;
  private readonly secrets = new Map<string, Claim>();
  private readonly claims: Claim[];
  private readonly shared: Record<string, Defined>;

  constructor(source: Source, files: Files, shared: Table) {
    this.source = source;
    this.files = files;
    this.claims = [
      ...claimsOf('built-in', SERVICES, []),
      ...claimsOf("organisation's integration", shared, ['integrations']),
    ];
    this.shared = mapTable({ ...BUILT_IN, ...shared }, (config, name) => this.define([], name, config, true));
  }

  within(path: Path, added: Table): { integrations: Record<string, Integration>; vocabulary: Vocabulary } {
    checkDistinct(this.source, [
      ...this.claims,
      ...claimsOf('integration', added, [...path, 'integrations']),
    ]);
    const all = {
      ...this.shared,
      ...mapTable(added, (config, name) => this.define(path, name, config, false)),
    };
    const vocabulary = new Vocabulary();
    for (const [name, { patterns, integration }] of Object.entries(all)) {
      vocabulary.add(name, patterns, integration.config);
    }
    for (const [name, patterns] of Object.entries(SERVICES)) vocabulary.add(name, patterns);
    return { integrations: mapTable(all, ({ integration }) => integration), vocabulary };
  }

  claimSecret(secret: string, path: Path): void {
    const key = secret.toUpperCase().replace(/[^A-Z0-9]/g, '_');
    if (!this.secrets.has(secret)) this.secrets.set(secret, { key, what: `the secret "${secret}"`, path });
  }

  /** Two names that share an environment variable would send one system's credential to another. */
  checkSecrets(): void {
    checkDistinct(
      this.source,
      [...this.secrets.values()],
      'Both would be read from one variable, so rename one.',
    );
  }

  private define(base: Path, name: string, config: IntegrationConfig, shared: boolean): Defined {
    const path = [...base, 'integrations', name];
    for (const secret of secretsOf(config)) this.claimSecret(secret, path);
    const contents = filesOf(config).map((file) => own(this.files, file));
    const patterns = this.patternsOf(path, name, config);
    const actions = patterns ? outlinesOf(name, config, this.files) : {};
    const integration = { config, digest: digest([stringify(config), contents]), shared, actions };
    // A definition that is at fault accepts any rule, so that one mistake is reported once.
    return { integration, patterns: patterns ?? [`${name}:*:*`] };
  }

  private patternsOf(path: Path, name: string, config: IntegrationConfig): string[] | undefined {
    const absent = filesOf(config).find((file) => !Object.hasOwn(this.files, file));
    if (absent !== undefined) {
      const advice = isSafePath(absent) ? 'Put it there, or correct its name.' : SAFE_PATH_ADVICE;
      this.source.fault(
        path,
        `"${name}" names the file ${absent}, which is not in the charter folder.`,
        advice,
      );
      return undefined;
    }
    try {
      return permissionPatterns(name, config, this.files);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      this.source.fault(path, error.message);
      return undefined;
    }
  }
}
