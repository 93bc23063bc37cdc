import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { startThrowAwayPostgres } from '../../infra/local/postgres.mjs';

/** Starts one PostgreSQL for the whole run when a test first asks, so that other runs pay nothing. */
export default async function setUp() {
  const path = `/${randomUUID()}`;
  let postgres;
  const broker = createServer((request, response) => {
    if (request.url !== path) return void response.writeHead(404).end();
    response.setHeader('connection', 'close');
    (postgres ??= startThrowAwayPostgres()).then(
      ({ url }) => response.end(url),
      (error) => response.writeHead(500).end(error.message),
    );
  }).listen(0, '127.0.0.1');
  await once(broker, 'listening');
  process.env.CHARTER_TEST_POSTGRES = `http://127.0.0.1:${broker.address().port}${path}`;
  globalThis.stopTestServers = async () => {
    broker.close();
    await (await postgres?.catch(() => undefined))?.stop();
  };
}
