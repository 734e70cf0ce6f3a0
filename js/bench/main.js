// `node main.js [LOG2_N…]` times the package beside other JavaScript libraries, checks every result, and prints a
// Markdown table. Run it with `cargo xtask npm --bench`, which also copies `js/page/data.js` here.

import "./dawn.js";
import { CONTENDERS } from "./contenders.js";
import { compare, download, exclusiveSums, indicesOf, orderOf, randomWords } from "./data.js";

const [RUNS, ROUNDS, WARM_UP_MILLISECONDS] = [10, 21, 2000];
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Returns a function that runs a batch of `RUNS`, and resolves to the microseconds per run on the GPU and for
 * recording. With `isDirtied`, it first clears the outputs, so that a stale result cannot pass the check.
 */
function timer({ device, begin, submit }, { record, outputs }) {
  const querySet = device.createQuerySet({ type: "timestamp", count: 2 });
  const stamps = device.createBuffer({ size: 16, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });
  return async (isDirtied) => {
    const encoder = begin();
    if (isDirtied) for (const output of outputs()) encoder.clearBuffer(output);
    const stamp = (index) =>
      encoder.beginComputePass({ timestampWrites: { querySet, endOfPassWriteIndex: index } }).end();
    stamp(0);
    const started = performance.now();
    for (let run = 0; run < RUNS; run++) record(encoder);
    const recording = (1000 * (performance.now() - started)) / RUNS;
    stamp(1);
    encoder.resolveQuerySet(querySet, 0, 2, stamps, 0);
    submit(encoder);
    const [start, end] = new BigInt64Array((await download(device, stamps, 4)).buffer);
    return [Number(end - start) / 1000 / RUNS, recording];
  };
}

/** Times all entrants. A GPU's clock speed follows its load, so they take turns, after a warm-up. */
async function measure(entrants) {
  const round = async (isDirtied) => {
    for (const { batch, times } of entrants) times.push(await batch(isDirtied));
  };
  await round(false);
  for (const end = performance.now() + WARM_UP_MILLISECONDS; performance.now() < end;) await round(true);
  for (let done = 0; done < ROUNDS; done++) await round(true);
}

/** Checks an entrant's outputs, and returns its median times as cells of the table. */
async function figures({ device, outputs, times }, expected) {
  for (const [index, output] of outputs().entries())
    compare(await download(device, output, expected[index].length), expected[index]);
  return [0, 1].map((column) => median(times.slice(-ROUNDS).map((it) => it[column])).toFixed(1)).join(" | ");
}

const { info } = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
console.log(`${info.device}, ${info.description}, Node ${process.version}\n`);
console.log("| Case | Length | Library | GPU, µs | Recording, µs |\n|---|---|---|--:|--:|");
const contenders = [];
for (const [name, open] of Object.entries(CONTENDERS)) contenders.push([name, await open()]);
for (const log2 of process.argv.length > 2 ? process.argv.slice(2) : [20, 24]) {
  const keys = randomWords(2 ** log2);
  const [order, values] = [orderOf(keys), indicesOf(keys).map((index) => ~index)];
  const cases = {
    sort_pairs_u32: [keys, values].map((array) => order.map((index) => array[index])),
    argsort_u32: [order],
    scan_u32: [exclusiveSums(keys)],
  };
  for (const [name, expected] of Object.entries(cases)) {
    const entrants = [];
    for (const [library, contender] of contenders.filter(([, it]) => name in it)) {
      const prepared = await contender[name]({ keys, values });
      entrants.push({
        library,
        device: contender.device,
        outputs: prepared.outputs,
        batch: timer(contender, prepared),
        times: [],
      });
    }
    await measure(entrants);
    for (const entrant of entrants) {
      const cells = await figures(entrant, expected).catch((error) => {
        process.exitCode = 1;
        return `${error.message} |`;
      });
      console.log(`| ${name} | 2^${log2} | ${entrant.library} | ${cells} |`);
    }
  }
}
process.exit();
