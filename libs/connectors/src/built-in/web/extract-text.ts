// A program of its own: `extract-text html|pdf URL [CHARSET]` turns its input into JSON on its output.
// It parses in a worker so that its main thread is free to watch memory, of which a hostile file can claim any amount.
import { buffer } from 'node:stream/consumers';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';

const MOST_MEMORY = 768 * 2 ** 20;

interface Job {
  format: string;
  url: string;
  charset?: string;
  bytes: Uint8Array;
}

async function fromPdf({ bytes }: Job): Promise<unknown> {
  const { extractText, getDocumentProxy } = await import('unpdf');
  return { pages: (await extractText(await getDocumentProxy(bytes, { verbosity: 0 }))).text };
}

async function fromHtml({ bytes, url, charset }: Job): Promise<unknown> {
  const { convert } = await import('html-to-text');
  const text = convert(new TextDecoder(charset).decode(bytes), {
    wordwrap: false,
    limits: { maxDepth: 512 },
    selectors: [
      { selector: 'a', options: { pathRewrite: (path: string) => URL.parse(path, url)?.href ?? path } },
      { selector: 'table', format: 'dataTable', options: { uppercaseHeaderCells: false } },
      ...['img', 'svg', 'template'].map((selector) => ({ selector, format: 'skip' })),
      ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({
        selector,
        options: { uppercase: false },
      })),
    ],
  });
  return { text };
}

if (isMainThread) {
  const [format, url, charset] = process.argv.slice(2);
  const job = { format, url, charset, bytes: await buffer(process.stdin) };
  const answer = (value: unknown): void =>
    void process.stdout.write(JSON.stringify(value), () => process.exit());
  new Worker(process.argv[1]!, { workerData: job, stdout: true })
    .on('message', (result) => answer({ result }))
    .on('error', (error: Error) => answer({ fault: error.message }));
  setInterval(
    () => process.memoryUsage.rss() > MOST_MEMORY && process.kill(process.pid, 'SIGKILL'),
    25,
  ).unref();
} else {
  const job = workerData as Job;
  parentPort!.postMessage(await (job.format === 'pdf' ? fromPdf(job) : fromHtml(job)));
}
