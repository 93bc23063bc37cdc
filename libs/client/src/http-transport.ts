import type { Transport } from './wire.ts';

/** Node's own HTTP client: it loads far sooner than `fetch`, and does not cut a long wait short. */
export function httpTransport(url: string): Transport {
  const base = new URL(url);
  const prefix = base.pathname.replace(/\/+$/, '');
  const { request } = process.getBuiltinModule(base.protocol === 'https:' ? 'node:https' : 'node:http');
  return ({ method, path, headers, body }, signal) =>
    new Promise((resolve, reject) => {
      request(base, { method, path: prefix + path, headers, signal }, (response) => {
        const chunks: Buffer[] = [];
        response.on('error', reject);
        response.on('data', (chunk: Buffer) => chunks.push(chunk));
        response.on('end', () =>
          resolve({
            status: response.statusCode ?? 0,
            contentType: response.headers['content-type'] ?? '',
            body: Buffer.concat(chunks).toString(),
          }),
        );
      })
        .on('error', reject)
        .end(body);
    });
}
