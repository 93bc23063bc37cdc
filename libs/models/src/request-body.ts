type Body = Record<string, unknown>;

/** OpenAI's reasoning models refuse `max_tokens`, and some compatible servers ignore its successor. */
export function requestBodyFor(url: string, body: Body): Body {
  if (!/(^|\.)api\.openai\.com$/.test(URL.parse(url)?.hostname ?? '')) return body;
  const { max_tokens: limit, ...rest } = body;
  return { ...rest, max_completion_tokens: limit };
}
