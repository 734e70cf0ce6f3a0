// `node main.js [LOG2_N…]` prints a table of the package beside its peers, with every result checked.

import { create, globals } from "webgpu";
import { compare, download, exclusiveSums, indicesOf, orderOf, randomWords } from "./data.js";

// Only the rounding of timestamps is off. The checks that a browser puts in shaders stay on.
const gpu = create(["disable-dawn-features=timestamp_quantization"]);
Object.assign(globalThis, globals);
Object.defineProperty(globalThis, "navigator", { value: { gpu, userAgent: "" } });
const { CONTENDERS } = await import("./contenders.js");

const [RUNS, BATCHES] = [10, 15];
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The microseconds of a run on the GPU, and of recording it. */
async function measure({ device, begin, submit }, { record, outputs }, expected) {
  const querySet = device.createQuerySet({ type: "timestamp", count: 2 });
  const stamps = device.createBuffer({ size: 16, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });
  const batch = async (isDirtied) => {
    const encoder = begin();
    if (isDirtied) for (const output of outputs()) encoder.clearBuffer(output);
    const stamp = (index) => encoder.beginComputePass({ timestampWrites: { querySet, endOfPassWriteIndex: index } }).end();
    stamp(0);
    const started = performance.now();
    for (let run = 0; run < RUNS; run++) record(encoder);
    const recording = (1000 * (performance.now() - started)) / RUNS;
    stamp(1);
    encoder.resolveQuerySet(querySet, 0, 2, stamps, 0);
    submit(encoder);
    const [start, end] = new BigInt64Array((await download(device, stamps, 4)).buffer);
    return { us: Number(end - start) / 1000 / RUNS, recording };
  };
  await batch(false);
  const batches = [];
  while (batches.length < BATCHES) batches.push(await batch(true));
  for (const [index, output] of outputs().entries()) compare(await download(device, output, expected[index].length), expected[index]);
  return [median(batches.map((it) => it.us)), median(batches.map((it) => it.recording))];
}

const { info } = await gpu.requestAdapter({ powerPreference: "high-performance" });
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
    for (const [library, contender] of contenders.filter(([, it]) => name in it)) {
      const figures = await measure(contender, await contender[name]({ keys, values }), expected).then(
        (times) => times.map((us) => us.toFixed(1)).join(" | "),
        (error) => ((process.exitCode = 1), `${error.message} |`),
      );
      console.log(`| ${name} | 2^${log2} | ${library} | ${figures} |`);
    }
  }
}
process.exit();
