import type { Model } from '@charter/charter';
import { Embeddings } from '@charter/search';
import { logger } from '@charter/telemetry';
import type { Models } from './models.ts';

/** Keeps vectors for as long as the charter names the model that gave them. */
export class Embedder {
  private readonly models: Models;
  private current: { settings: string; embeddings: Embeddings } | undefined;

  constructor(models: Models) {
    this.models = models;
  }

  using(model: Model | undefined): Embeddings | undefined {
    if (!model) return (this.current = undefined);
    const settings = JSON.stringify(model);
    if (this.current?.settings !== settings) {
      const embeddings = new Embeddings(
        async (texts, signal) => (await this.models.embed(model, texts, signal)).value,
        (err) => logger.warn({ err }, 'The embeddings endpoint failed, so ranking uses words alone for now'),
      );
      this.current = { settings, embeddings };
    }
    return this.current.embeddings;
  }
}
