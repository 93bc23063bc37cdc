import { describe, expect, test } from '@jest/globals';
import { closedAfterTest, run } from '../../../testing/harness.ts';
import { startLoopback } from '../../../testing/index.ts';
import { isPublic } from './addresses.ts';
import { webConnector } from './index.ts';

const PDF = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 40>>stream
BT /F 12 Tf 10 50 Td (Invoice 42) Tj ET
endstream endobj
trailer<</Root 1 0 R>>`;

/** Every name resolves to the test's own server. `permits` says whether that counts as a public address. */
async function site(handle, permits = () => true, config = {}) {
  const server = closedAfterTest(await startLoopback(handle));
  const resolve = async () => [{ address: '127.0.0.1', family: 4 }];
  const web = closedAfterTest(webConnector('web', { kind: 'web', ...config }, { resolve, permits }));
  const port = new URL(server.url).port;
  return { server, web, port, url: `http://site.test:${port}` };
}
const html = (body) => ({ headers: { 'content-type': 'text/html' }, body });
const refused = { outcome: 'failed', reason: expect.stringContaining('private, loopback or link-local') };

describe('addresses', () => {
  test('only public ones count as public', () => {
    const hidden =
      `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 192.168.1.1 198.18.0.1 224.0.0.1
      :: ::1 ::ffff:10.0.0.1 ::a00:1 64:ff9b::a00:1 2002:a00:1:: fc00::1 fe80::1 fec0::1`.split(/\s+/);
    expect(hidden.filter(isPublic)).toEqual([]);
    expect(['93.184.216.34', '2606:2800:220:1::1'].every(isPublic)).toBe(true);
  });

  test('loopback is refused by name and in every spelling', async () => {
    const { server, web, port } = await site(() => html('inside'), isPublic);
    for (const host of ['site.test', '127.0.0.1', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]'])
      expect(await run(web, 'web-scrape', { url: `http://${host}:${port}/` })).toMatchObject(refused);
    expect(server.requests).toEqual([]);
  });

  test.each(['site.test', 'other.test', '127.0.0.1'])(
    'each new connection is checked: a redirect to %s',
    async (host) => {
      let checks = 0;
      const { server, web, url, port } = await site(
        () => ({ status: 302, headers: { location: `http://${host}:${port}/inside`, connection: 'close' } }),
        () => checks++ === 0,
      );
      expect(await run(web, 'web-scrape', { url })).toMatchObject(refused);
      expect(server.requests).toHaveLength(1);
    },
  );

  test('a redirect cannot reach what a rule denies', async () => {
    const { server, web, url } = await site(() => ({ status: 302, headers: { location: '/denied' } }));
    const forbidden = async (asked) => asked.map((each) => each === 'web:read:site.test/denied');
    expect(await run(web, 'web-scrape', { url }, { forbidden })).toMatchObject({ outcome: 'failed' });
    expect(server.requests).toHaveLength(1);
  });

  test('an address has one permission, and the operator sets its price', async () => {
    const { web } = await site(html, isPublic, { actions: { 'web-scrape': { price: 0.5 } } });
    expect(
      await web.prepare('web-scrape', { url: 'HTTPS://Site.test.:8443/x/..//%61dmin/?q=1#f' }),
    ).toMatchObject({
      permission: 'web:read:site.test/admin',
      definition: { type: 'paid', price: 0.5, effect: false },
    });
    for (const url of [
      'ftp://site.test/',
      'http://me@site.test/',
      'site.test',
      'http://site.test/a%2F..%2Fb',
    ])
      await expect(web.prepare('web-scrape', { url })).rejects.toMatchObject({ code: 'invalid' });
  });
});

describe('documents', () => {
  test('a page gives its text and links, in its own character set', async () => {
    const page =
      '<meta charset="iso-8859-1"><body><h1>Café</h1><script>hidden()</script><a href="/b">More</a>';
    const { web, url } = await site(() => html(Buffer.from(page, 'latin1')));
    expect((await run(web, 'web-scrape', { url })).result.text).toBe(`Café\n\nMore [${url}/b]`);
  });

  test('a PDF gives its pages, and a broken one a reason', async () => {
    const { web, url } = await site(({ path }) => ({ body: path === '/good' ? PDF : 'not a PDF' }));
    expect(await run(web, 'pdf-extract', { url: `${url}/good` })).toMatchObject({
      result: { pages: ['Invoice 42'] },
    });
    expect(await run(web, 'pdf-extract', { url })).toMatchObject({
      reason: expect.stringContaining('Invalid PDF'),
    });
  });

  test('a page that is too costly to parse is given up on', async () => {
    const { web, url } = await site(() => html('<div>'.repeat(1_500_000)), undefined, { timeout: '500ms' });
    expect(await run(web, 'web-scrape', { url })).toMatchObject({ outcome: 'failed' });
  });
});
