import { hasEnded, type ActionView, type Problem, type RecordedAction } from '@charter/contracts';
import { isCallToolResult, type CallToolResult } from '@modelcontextprotocol/server';

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isPlainText(block: unknown): boolean {
  return (
    isObject(block) &&
    block.type === 'text' &&
    typeof block.text === 'string' &&
    Object.keys(block).length === 2
  );
}

/** A result of text and structured content alone, which no protocol version changes on its way out. */
export function isPlainResult(result: unknown): result is CallToolResult {
  if (!isObject(result) || !Array.isArray(result.content) || !result.content.every(isPlainText)) return false;
  for (const key in result) {
    const value = result[key];
    const plain =
      key === 'content' ||
      (key === 'isError' && typeof value === 'boolean') ||
      (key === 'structuredContent' && isObject(value));
    if (!plain) return false;
  }
  return true;
}

function text(words: string): { type: 'text'; text: string } {
  return { type: 'text', text: words };
}

/** A model gets session handles, never tokens, whichever verb made one. */
export function verbResult(output: unknown): CallToolResult {
  const { token, ...shown } = output as Record<string, unknown>;
  return { content: [text(JSON.stringify(shown))], structuredContent: shown };
}

export function problemResult(problem: Problem): CallToolResult {
  return { content: [text(problem.message)], isError: true };
}

function explanationOf(view: ActionView): string | undefined {
  const { id, state, approval, reason = '' } = view;
  const wait = `Call the tool \`wait\` with id "${id}"`;
  if (state === 'pending' && hasEnded(view as RecordedAction))
    return 'It is approved. Repeat your own tool call exactly, and it will be allowed once.';
  if (state === 'pending' && !approval)
    return `This has not run yet: it is being weighed first. ${reason} ${wait} for the result.`;
  if (state === 'pending')
    return `This has not run yet: it waits for a person's approval (${approval}). ${reason} Charter runs it once it is approved. ${wait} for the result.`;
  if (state === 'running') return `This is still running. ${wait} for the result.`;
  if (state === 'unknown')
    return `Nobody knows yet whether this happened, so do not try it another way. ${reason} ${wait} later.`;
  return undefined;
}

/** An action as a whole: its state and id beside its result. Images and the like follow as blocks of their own. */
export function actionResult(view: ActionView, fromTool: boolean): CallToolResult {
  const upstream = fromTool && isCallToolResult(view.result) ? view.result : undefined;
  const { texts = [], media = [] } = Object.groupBy(upstream?.content ?? [], ({ type }) =>
    type === 'text' ? 'texts' : 'media',
  );
  const shown = {
    ...view,
    ...(media.length > 0 && { result: { ...upstream, content: texts } }),
    explanation: explanationOf(view),
  };
  return {
    content: [text(JSON.stringify(shown)), ...media],
    structuredContent: shown,
    ...(!['done', 'pending', 'running'].includes(view.state) && { isError: true }),
  };
}

/** For an action's own tool: an MCP server's answer passes as it came. */
export function nativeResult(view: ActionView, fromTool: boolean): CallToolResult {
  const { state, result } = view;
  const intact = fromTool && (state === 'done' || state === 'failed');
  return intact && (isPlainResult(result) || isCallToolResult(result))
    ? result
    : actionResult(view, fromTool);
}
