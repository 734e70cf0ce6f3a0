// Checks what each operation's `count` option documents: which outputs are written past the count, and with what.

import { test } from "node:test";
import { kitOf } from "./node.js";

const u32 = (...values) => Uint32Array.from(values);

/** What an output holds before the run, and so afterwards wherever it is not written. */
const OLD = 77;
const NONE = 0xffffffff;
const output = (length) => new Uint32Array(length).fill(OLD);

/** Three rows of two. The count leaves the first row whole, cuts the second short, and leaves nothing of the third. */
const rows = { type: "u32", input: u32(5, 1, 3, 9, 7, 8), rows: 2, count: 3 };
const pair = { type: "u32", indexType: "u32", data: { buffer: u32(4, 5), shape: [2] }, count: 1 };
const indices = { buffer: u32(1, 0), shape: [2, 1] };

/** Each entry is `[operation, options, expected]`, the arguments of `Kit.check`. */
const ENTRIES = [
  ["sort", { type: "u32", keys: u32(5, 1, 3, 0), count: 3 }, { keys: u32(1, 3, 5, 0) }],
  ["gather", { values: u32(4, 5), indices: u32(1, 0), output: output(2), count: 1 }, { output: u32(5, OLD) }],
  ["keyRanges", { type: "u32", keys: u32(0, 1), ranges: output(4), count: 1 }, { ranges: u32(0, 1, 1, 1) }],
  ["scan", { ...rows, output: output(6) }, { output: u32(0, 5, 0, OLD, OLD, OLD) }],
  ["reduce", { ...rows, initial: 10, total: output(3) }, { total: u32(16, 13, 10) }],
  ["argmin", { ...rows, output: output(3) }, { output: u32(1, 0, NONE) }],
  ["minMax", { ...rows, output: output(6) }, { output: u32(1, 5, 3, 3, NONE, 0) }],
  [
    "unique",
    { type: "u32", values: u32(7, 7, 9), output: output(3), kept: output(1), count: 2 },
    { output: u32(7, OLD, OLD), kept: u32(1) },
  ],
  [
    "expand",
    { counts: u32(2, 1), owners: output(3), total: output(1), count: 1 },
    { owners: u32(0, 0, OLD), total: u32(2) },
  ],
  ["median", { ...rows, values: output(3) }, { values: u32(1, 3, OLD) }],
  ["kthLargest", { ...rows, k: 2, values: output(3) }, { values: u32(1, OLD, OLD) }],
  [
    "topK",
    { ...rows, k: 2, values: output(6), indices: output(6) },
    { values: u32(5, 1, 3, OLD, OLD, OLD), indices: u32(0, 1, 0, OLD, OLD, OLD) },
  ],
  [
    "sample",
    {
      type: "f32",
      logits: Float32Array.of(0, 99, 0, 99),
      rows: 2,
      settings: Float32Array.of(1, 0, 1, 0, 1, 0, 1, 0),
      randoms: u32(0, 0),
      tokens: output(2),
      count: 2,
    },
    { tokens: u32(1, NONE) },
  ],
  ["histogram", { ...rows, bins: 1, range: [0, 10], counts: output(3) }, { counts: u32(2, 1, 0) }],
  [
    "lowerBounds",
    { type: "u32", keys: u32(1, 3), probes: u32(2, 4), places: output(2), count: 1 },
    { places: u32(1, OLD) },
  ],
  ["merge", { type: "u32", a: u32(3, 4), b: u32(1), output: output(3), count: 1 }, { output: u32(1, 3, OLD) }],
  [
    "scatterNd",
    { ...pair, indices, updates: { buffer: u32(8, 9), shape: [2] }, output: output(2) },
    { output: u32(4, 8) },
  ],
  ["gatherNd", { ...pair, indices, output: output(2) }, { output: u32(5, OLD) }],
];

for (const [operation, options, expected] of ENTRIES) {
  test(`${operation} writes what its \`count\` documents`, async () => {
    await (await kitOf("portable")).check(operation, options, expected);
  });
}
