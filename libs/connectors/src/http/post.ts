import type { Outcome } from '../connector.ts';
import { Service } from './service.ts';

/** One message of Charter's own, outside any integration. */
export async function postJson(
  name: string,
  url: string,
  { headers, body, timeout }: { headers: Record<string, string>; body: string; timeout: number },
): Promise<Outcome> {
  const { origin, pathname, search } = new URL(url);
  const service = new Service({ name, url: origin, credentials: () => async () => ({ headers }) });
  const call = {
    method: 'POST',
    path: pathname + search,
    body,
    headers: { 'content-type': 'application/json; charset=utf-8' },
  };
  try {
    return await service.send(call, true, Date.now() + timeout);
  } finally {
    await service.close();
  }
}
