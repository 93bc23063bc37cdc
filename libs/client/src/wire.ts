export interface Route {
  method: string;
  path: string;
}

export interface HttpRequest {
  method: string;
  /** With its query, already encoded. */
  path: string;
  headers: Record<string, string>;
  body?: string;
}

export interface HttpReply {
  status: number;
  contentType: string;
  body: string;
}

/** Carries one request. It must not retry, nor follow a redirect with the token. */
export type Transport = (request: HttpRequest, signal?: AbortSignal) => Promise<HttpReply>;

function segment(name: string, value: unknown): string {
  const text = String(value ?? '');
  // These would address another route.
  if (/^\.{0,2}$/.test(text)) throw new TypeError(`"${text}" is not a usable ${name}.`);
  return encodeURIComponent(text);
}

function queryOf(fields: Record<string, unknown>): string {
  const pairs = Object.entries(fields).flatMap(([name, value]) =>
    [value ?? []].flat().map((item): [string, string] => [name, String(item)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : '';
}

export function toRequest({ method, path: template }: Route, input: object): HttpRequest {
  const { idempotencyKey, ...fields } = input as Record<string, unknown>;
  const headers: Record<string, string> = {};
  if (idempotencyKey !== undefined) headers['idempotency-key'] = String(idempotencyKey);
  const path = template.replace(/:(\w+)/g, (_, name: string) => {
    const value = fields[name];
    delete fields[name];
    return segment(name, value);
  });
  if (method === 'GET' || method === 'DELETE') return { method, path: path + queryOf(fields), headers };
  headers['content-type'] = 'application/json';
  return { method, path, headers, body: JSON.stringify(fields) };
}
