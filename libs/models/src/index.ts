export { Embedder } from './embedder.ts';
export { asData, DATA_NOTICE } from './marked-data.ts';
export { ModelFailure, NO_SPEND, worstCost, type Spend } from './spend.ts';
export {
  Models,
  type Answer,
  type Completion,
  type Keys,
  type Prompt,
  type Tool,
  type ToolCall,
} from './models.ts';
export type { ModelMessage } from 'ai';
