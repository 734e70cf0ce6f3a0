// `node first-result.js [LOG2_N…] [LIBRARY…]` times what a first visit waits for, and prints a Markdown table.
// `cargo xtask npm --bench` runs it after `main.js`.
//
// The first result is the time from an open device to the first sorted pairs: uploading, compiling and sorting. The
// time to open the device and start the library has a column of its own. Each figure is one run in a new process, with
// the shader caches of NVIDIA's and Mesa's drivers off.

import { spawnSync } from "node:child_process";
import "./dawn.js";
import { CONTENDERS } from "./contenders.js";
import { download, indicesOf, randomWords } from "./data.js";

const NO_SHADER_CACHE = { __GL_SHADER_DISK_CACHE: "0", MESA_SHADER_CACHE_DISABLE: "true" };
const TIMEOUT_MILLISECONDS = 300_000;

/** Fails unless `sorted` and `origins` are the stable sort of `keys` and their indices. */
function check(keys, sorted, origins) {
  const follows = (at) => (sorted[at] - sorted[at - 1] || origins[at] - origins[at - 1]) > 0;
  const wrong = sorted.findIndex((key, at) => key !== keys[origins[at]] || (at > 0 && !follows(at)));
  if (wrong >= 0) throw new Error(`wrong result: pair ${wrong}`);
}

/** Sorts once in this process, checks the result, and returns the milliseconds to start and to sort. */
async function measure(library, log2) {
  const keys = randomWords(2 ** log2);
  const values = indicesOf(keys);
  const started = performance.now();
  const { device, begin, submit, sort_pairs_u32: prepare } = await CONTENDERS[library]();
  const opened = performance.now();
  const { record, outputs } = await prepare({ keys, values });
  const encoder = begin();
  record(encoder);
  submit(encoder);
  await device.queue.onSubmittedWorkDone();
  const sorted = performance.now();
  check(keys, ...(await Promise.all(outputs().map((output) => download(device, output, keys.length)))));
  return [opened - started, sorted - opened];
}

/** Runs `measure` in a new process, and returns its times or its error as cells of the table. */
function cellsFromNewProcess(library, log2) {
  const child = spawnSync(process.execPath, [process.argv[1], "--child", library, log2], {
    env: { ...process.env, ...NO_SHADER_CACHE },
    encoding: "utf8",
    timeout: TIMEOUT_MILLISECONDS,
  });
  if (child.status === 0) return child.stdout.trim().split("\n").at(-1);
  console.error(child.error?.message ?? child.stderr);
  process.exitCode = 1;
  return "failed |";
}

const words = process.argv.slice(2);
if (words[0] === "--child") {
  console.log((await measure(words[1], words[2])).map(Math.round).join(" | "));
} else {
  const [libraries, sizes] = [true, false].map((isName) => words.filter((word) => isName === isNaN(word)));
  console.log("\n| Case | Length | Library | Start, ms | First result, ms |\n|---|---|---|--:|--:|");
  for (const log2 of sizes.length > 0 ? sizes : ["20", "23"])
    for (const library of libraries.length > 0 ? libraries : Object.keys(CONTENDERS))
      console.log(`| sort_pairs_u32 | 2^${log2} | ${library} | ${cellsFromNewProcess(library, log2)} |`);
}
// Dawn would keep the process alive.
process.exit();
