// The page's benchmark. It times operations by the wall clock, because browsers round or withhold GPU timestamps.

import { compare, download, exclusiveSums, garbage, indicesOf, orderOf, randomWords, upload } from "./data.js";

// A batch is made this long, to drown out the clock's resolution and the latency of the queue.
const BATCH_MILLISECONDS = 200;
const MAX_BATCH = 4096;

/**
 * The cases to time. `arrays(words)` returns a case's inputs and its expected outputs. No case works in place, so
 * every run does the same work.
 */
export const CASES = {
  scan_u32: { label: "scan", operation: "scan", arrays: (input) => [{ input }, { output: exclusiveSums(input) }] },
  sort_keys_u32: { label: "sort keys", operation: "sort", arrays: (keys) => [{ keys }, { output: keys.toSorted() }] },
  sort_pairs_u32: {
    label: "sort pairs",
    operation: "sort",
    arrays: (keys) => [
      { keys, values: indicesOf(keys) },
      { output: keys.toSorted(), outputValues: orderOf(keys) },
    ],
  },
};

/**
 * Times the case `name` on `length` elements, and passes the microseconds of one run to `onTimed`. The outputs are
 * filled with garbage before each batch. Rejects, after `onTimed`, if they are wrong after the last batch.
 */
export async function measure(device, gpu, name, length, onTimed) {
  const [inputs, expected] = CASES[name].arrays(randomWords(length));
  const dirt = garbage(length);
  const buffers = Object.fromEntries(
    Object.entries({ ...inputs, ...expected }).map(([key, words]) => [key, upload(device, words)]),
  );
  let plan;
  const batch = async (runs) => {
    for (const output in expected) device.queue.writeBuffer(buffers[output], 0, dirt);
    await device.queue.onSubmittedWorkDone();
    const [started, encoder] = [performance.now(), device.createCommandEncoder()];
    const pass = encoder.beginComputePass();
    for (let run = 0; run < runs; run++) plan.record(pass);
    pass.end();
    device.queue.submit([encoder.finish()]);
    await device.queue.onSubmittedWorkDone();
    return performance.now() - started;
  };
  try {
    plan = await gpu[CASES[name].operation]({ type: "u32", ...buffers });
    // Discard the first run, in which a driver may still be compiling.
    await batch(1);
    let [runs, milliseconds] = [1, await batch(1)];
    while (milliseconds < BATCH_MILLISECONDS && runs < MAX_BATCH) milliseconds = await batch((runs *= 2));
    onTimed((1000 * milliseconds) / runs);
    for (const output in expected) {
      compare(await download(device, buffers[output], length), expected[output], `${output} element`);
    }
  } finally {
    for (const resource of [plan, ...Object.values(buffers)]) resource?.destroy();
  }
}
