// The page's checks. Each runs one family of kernels on fixed inputs, and throws unless the result agrees with a few
// lines of CPU code. They follow the checks of `crates/self-check`.

import { compare, exclusiveSums, garbage, indicesOf, LENGTH, orderOf, randomWords } from "./data.js";
import { SORT_CHECKS } from "./sort-checks.js";

const words = randomWords(LENGTH);
const bytes = words.map((word) => word % 256);
const pick = (array, indices) => indices.map((index) => array[index]);

/** Runs `operation`, and compares each output that `expected` names. Those outputs start as garbage. */
async function check(gpu, operation, options, expected) {
  const outputs = Object.entries(expected).map(([name, array]) => [name, garbage(array.length)]);
  await gpu.run(operation, { ...options, ...Object.fromEntries(outputs) });
  for (const [name, output] of outputs) compare(output, expected[name], `${name} element`);
}

export const CHECKS = {
  // Only a scan that is not in place uses look-back between workgroups.
  scan: (gpu) => check(gpu, "scan", { input: words }, { output: exclusiveSums(words) }),

  reduce: (gpu) => check(gpu, "reduce", { input: words }, { total: [words.reduce((sum, word) => (sum + word) >>> 0)] }),

  "reduce by key"(gpu) {
    const keys = words.map((word) => word % 9 === 0);
    const [unique, total] = [[], []];
    keys.forEach((key, index) => {
      if (key !== keys[index - 1]) unique.push(key);
      total[unique.length - 1] = (total[unique.length - 1] ?? 0) + bytes[index];
    });
    return check(gpu, "reduce", { input: bytes, keys }, { total, unique, runs: [unique.length] });
  },

  select(gpu) {
    const [predicate, output] = ["fn predicate(x: u32) -> bool { return x % 3 == 0; }", words.filter((x) => !(x % 3))];
    return check(gpu, "select", { values: words, predicate }, { output, kept: [output.length] });
  },

  expand(gpu) {
    const counts = words.map((word) => word % 3);
    const owners = Array.from(counts).flatMap((count, owner) => Array(count).fill(owner));
    return check(gpu, "expand", { counts }, { owners, total: [owners.length] });
  },

  transform(gpu) {
    // The words of a record pass through workgroup memory on their way in and out.
    const transform = "fn transform(x: vec3u, index: u32) -> vec3u { return x.zxy ^ vec3u(index); }";
    const [input, type] = [words.subarray(LENGTH % 3), { bytes: 12 }];
    const output = input.map((_, at) => input[at - (at % 3) + ((at + 2) % 3)] ^ Math.floor(at / 3));
    return check(gpu, "transform", { transform, input, inputType: type, outputType: type }, { output });
  },

  ...SORT_CHECKS,

  gather(gpu) {
    const indices = words.map((word) => word % LENGTH);
    return check(gpu, "gather", { values: words, indices }, { output: pick(words, indices) });
  },

  "top-k"(gpu) {
    // These keys repeat, which tests how ties are ordered.
    const input = words.map((word) => word & 0xff00_0107);
    const indices = orderOf(input).subarray(0, 100);
    return check(gpu, "topK", { input, k: 100, smallest: true }, { indices, values: pick(input, indices) });
  },

  median: (gpu) => check(gpu, "median", { input: words }, { values: [words.toSorted()[(LENGTH - 1) / 2]] }),

  sample(gpu) {
    // Top-k keeps four equally likely tokens of each row, and the random number of row `i` falls on the `i`-th of them.
    const [rows, tokens] = [50_000, [7, 12_345, 30_000, 49_999]];
    const logits = Float32Array.from(bytes.subarray(0, 4 * rows), (byte, at) =>
      tokens.includes(at % rows) ? 2 : byte / 256,
    );
    const settings = new Float32Array(tokens.flatMap(() => [1, 0, 1, 0]));
    tokens.forEach((_, row) => (new Uint32Array(settings.buffer)[4 * row + 1] = tokens.length));
    const randoms = Uint32Array.from(tokens, (_, row) => (row + 0.5) * 2 ** 30);
    return check(gpu, "sample", { logits, rows, settings, randoms }, { tokens });
  },

  histogram(gpu) {
    const counts = new Uint32Array(256);
    for (const byte of bytes) counts[byte]++;
    return check(gpu, "histogram", { input: bytes, bins: 256 }, { counts });
  },

  search(gpu) {
    // No two words are equal, so each one's lower bound is its rank.
    const order = orderOf(words);
    return check(gpu, "lowerBounds", { keys: pick(words, order), probes: words }, { places: orderOf(order) });
  },

  merge(gpu) {
    const [a, b] = [words.subarray(0, 80_000).toSorted(), words.subarray(80_000).toSorted()];
    return check(gpu, "merge", { a, b }, { output: words.toSorted() });
  },

  async scatter(gpu) {
    // The updates are small whole numbers, whose sums as floats are exact in any order.
    const [cells, updates] = [words.map((word) => word % 5000), Float32Array.from(words, (word) => word >>> 28)];
    const data = new Float32Array(5000).fill(1);
    const expected = data.slice();
    for (const index of indicesOf(cells)) expected[cells[index]] += updates[index];
    await gpu.run("scatterNd", {
      reduction: "add",
      data: { buffer: data, shape: [data.length] },
      indices: { buffer: cells, shape: [LENGTH, 1] },
      updates: { buffer: updates, shape: [LENGTH] },
    });
    compare(data, expected);
  },

  async tables(gpu) {
    const [keys, firstRows] = [words.map((word) => word % 5000), new Map()];
    for (const [row, key] of keys.entries()) if (!firstRows.has(key)) firstRows.set(key, row);
    const unique = Uint32Array.from(firstRows.keys());
    const numbers = new Map(Array.from(unique, (key, id) => [key, id]));
    const [ids, maxima] = [keys.map((key) => numbers.get(key)), new Uint32Array(unique.length)];
    for (const [row, id] of ids.entries()) maxima[id] = Math.max(maxima[id], words[row]);
    await check(gpu, "group", { keys }, { ids, groups: [unique.length] });
    await check(gpu, "groupTotals", { ids, groups: unique.length, values: words }, { maxima });
    const pairs = { leftRows: indicesOf(keys), rightRows: ids, total: [LENGTH] };
    return check(gpu, "innerJoin", { left: keys, right: unique }, pairs);
  },

  async BVH(gpu) {
    // In a tree over distinct points, each point is its own nearest neighbour.
    const points = Float32Array.from(words.subarray(0, 3 * 10_007));
    const tree = { primitives: { points }, nodes: garbage(16 * 10_007) };
    await gpu.run("buildBvh", tree);
    await gpu.run("refitBvh", tree);
    return check(gpu, "nearest", { nodes: tree.nodes, points, k: 1 }, { indices: indicesOf({ length: 10_007 }) });
  },

  async "BVH statistics"(gpu) {
    // A full binary tree of unit cubes in heap order. A node is two corners, its first child or primitive, and a count.
    const [leaves, inner] = [4096, 4095];
    const tree = new Uint32Array(8 * (inner + leaves));
    for (let node = 0; node < inner + leaves; node++) {
      new Float32Array(tree.buffer).set([0, 0, 0, 1, 1, 1], 8 * node);
      tree.set(node < inner ? [2 * node + 1, 0] : [3 * (node - inner), 3], 8 * node + 6);
    }
    const report = garbage(gpu.bvhReportSize, Uint8Array);
    await gpu.run("inspectBvh", { format: "binary", tree, report, depthLimit: 16 });
    const it = gpu.bvhReport(report);
    const figures = [it.faults.length, it.innerNodes, it.leaves, it.leafItems, Math.round(it.sahNodes + it.sahLeaves)];
    compare(figures, [0, inner, leaves, 3 * leaves, inner + leaves], "figure");
  },
};
