import { type IntegrationConfig, normalisePattern } from '@charter/connectors/definitions';
import { covers, intersect, join, type Parts, spellCommand, split } from '@charter/permissions';
import { suggest } from './fault.ts';

/** The permissions that a workspace's actions can ask for, against which its rules are checked. */
export class Vocabulary {
  private readonly verbs = new Map<string, Map<string, Parts[]>>();

  private readonly configs = new Map<string, IntegrationConfig>();

  add(integration: string, patterns: readonly string[], config?: IntegrationConfig): void {
    if (config) this.configs.set(integration, config);
    const shapes = [...new Set(patterns)].map(split);
    this.verbs.set(
      integration,
      Map.groupBy(shapes, ([, verb = '']) => verb),
    );
  }

  /** A pattern as its integration spells permissions. GitHub, for one, writes ACME/Api as acme/api. */
  spell(pattern: string): string {
    const config = this.configs.get(split(pattern)[0] ?? '');
    return config ? normalisePattern(config, pattern) : spellCommand(pattern.normalize('NFC'));
  }

  /** For a pattern over every integration, the spellings of those that would not match it as written. */
  respellings(pattern: string): string[] {
    if (!pattern.startsWith('*:')) return [];
    return [...this.configs.keys()].flatMap((name) => {
      const written = name + pattern.slice(1);
      const spelt = this.spell(written);
      return covers(written, spelt) || this.whyNever(split(spelt), true) ? [] : [spelt];
    });
  }

  /** Why no action could ever ask for a permission that this pattern matches. */
  whyNever(pattern: Parts, deny: boolean): { cause: string; advice?: string } | undefined {
    const [integration = '', verb = ''] = pattern;
    const named = this.verbs.get(integration);
    if (!named && integration !== '*') {
      const advice = suggest(integration, [...this.verbs.keys()]);
      return { cause: `this workspace has no integration "${integration}"`, advice };
    }
    const tables = named ? [named] : [...this.verbs.values()];
    const lists = tables.flatMap((table) =>
      verb === '*' ? [...table.values()] : [table.get(verb) ?? [], table.get('*') ?? []],
    );
    const owner = named ? `no action of "${integration}"` : 'no action';
    if (lists.every((shapes) => shapes.length === 0)) {
      const verbs = new Set(tables.flatMap((table) => [...table.keys()]));
      return { cause: `${owner} has the verb "${verb}"`, advice: suggest(verb, [...verbs]) };
    }
    const forms = deny && pattern.at(-1) === '*' ? [pattern, pattern.slice(0, -1)] : [pattern];
    if (lists.some((shapes) => shapes.some((shape) => forms.some((form) => intersect(form, shape)))))
      return undefined;
    const known = lists.flat().map(join);
    return { cause: `${owner} asks for such a resource`, advice: suggest(join(pattern), known) };
  }
}
