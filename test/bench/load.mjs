import { Pool } from 'undici';

export function median(values) {
  return values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)];
}

/** The lightest way that undici has to make a request, since the load shares its cores with the server. */
function send(pool, request) {
  return new Promise((resolve, reject) => {
    let status;
    let text = '';
    pool.dispatch(request, {
      onRequestStart() {},
      onResponseStart: (_, code) => void (status = code),
      onResponseData: (_, chunk) => void (text += chunk),
      onResponseEnd: () => resolve({ status, text }),
      onResponseError: (_, error) => reject(error),
    });
  });
}

let serial = 0;

/**
 * Each client sends its next request when the last is answered, for `seconds` or until `count` are sent.
 * `target.request(serial, client)` gives `{method, path, headers, body}`. Any reply that `target.ok` refuses, or
 * by default that is not a 200, fails the run, so that errors cannot pass for speed.
 */
export async function load(target, { clients = 32, seconds = 3_600, count = Infinity }) {
  const urls = [target.url].flat();
  const pools = urls.map((url) => new Pool(url, { connections: clients }));
  const ok = target.ok ?? (({ status }) => status === 200);
  const times = [];
  const began = performance.now();
  let sent = 0;
  const client = async (_, index) => {
    for (let now = began; now < began + seconds * 1000 && sent++ < count;) {
      const number = serial++;
      const reply = await send(pools[index % pools.length], {
        method: 'POST',
        ...target.request(number, index),
      });
      if (!ok(reply, number))
        throw new Error(`${target.url} answered ${reply.status}: ${reply.text.slice(0, 500)}`);
      times.push(performance.now() - now);
      now = performance.now();
    }
  };
  try {
    await Promise.all(Array.from({ length: clients }, client));
    const elapsed = (performance.now() - began) / 1000;
    return { count: times.length, seconds: elapsed, rate: times.length / elapsed, p50: median(times) };
  } finally {
    await Promise.all(pools.map((pool) => pool.destroy()));
  }
}

/** Takes each measure in turn, round after round, so that a noisy moment favours none. Gives the medians. */
export async function interleave(measures, rounds) {
  const results = Object.fromEntries(Object.keys(measures).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(measures)) results[name].push(await measure());
  }
  const medians = (all) =>
    Object.fromEntries(Object.keys(all[0]).map((key) => [key, median(all.map((one) => one[key]))]));
  return Object.fromEntries(Object.entries(results).map(([name, all]) => [name, medians(all)]));
}

/** Milliseconds that `work` takes. */
export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** A target that sends one client's request again and again. `body` may be a function of the serial number. */
export function asking({ url, token }, method, path, body) {
  const headers = { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) };
  const bodyOf = (serial) => JSON.stringify(typeof body === 'function' ? body(serial) : body);
  return { url, request: (serial) => ({ method, path, headers, body: bodyOf(serial) }) };
}

/** Warms each target up, and then loads them in turn. */
export async function race(targets, options, rounds = 3) {
  for (const target of Object.values(targets)) await load(target, { seconds: 2 });
  const measures = Object.entries(targets).map(([name, target]) => [name, () => load(target, options)]);
  return interleave(Object.fromEntries(measures), rounds);
}
