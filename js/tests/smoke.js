// The package's smoke tests: every operation, checked against a plain reference on the CPU.
//
// Each entry returns `[operation, options, expected]`, the arguments of `Kit.check`. A new operation needs an entry
// here, or `operations.test.js` fails.

import { blank, expect, expectSame, randomWords } from "./kit.js";

// The length of the longer inputs: several whole tiles, and a partial one.
const N = 20_011;
const u32 = (...values) => Uint32Array.from(values.flat());
/** An output of `length` words that holds garbage. */
const words = (length) => blank(Uint32Array, length);
const indicesOf = (array) => Array.from(array, (_, index) => index);
const orderOf = (keys, sign = 1) => indicesOf(keys).sort((a, b) => sign * (keys[a] - keys[b]));
const pick = (array, indices) => array.constructor.from(indices, (index) => array[index]);
/** A copy of `rest` whose first elements are replaced by `start`. */
const overlay = (start, rest) => rest.map((value, index) => (index < start.length ? start[index] : value));

const keys = randomWords(N);
const digits = keys.map((key) => key % 7);
const depths = Float32Array.from(keys, (key) => (key % 5000) / 8 - 300);
const sortedDigits = digits.toSorted();
const runEnds = indicesOf(digits).filter((index) => digits[index] !== digits[index + 1]);
const odd = indicesOf(keys).filter((index) => keys[index] % 2);
const even = indicesOf(keys).filter((index) => keys[index] % 2 === 0);
const ODD = "fn predicate(x: u32) -> bool { return x % 2 == 1; }";
const AFFINE = `
  fn identity() -> vec2u { return vec2u(1, 0); }
  fn combine(a: vec2u, b: vec2u) -> vec2u { return vec2u(a.x * b.x, a.y * b.x + b.y); }`;

function prefixes(array, start, combine) {
  let running = start;
  return array.map((value) => (running = combine(running, value)));
}

/** The few entries that also run in browsers and in Deno. */
export const QUICK = {
  argsort_by_a_gpu_count() {
    const [live, indices] = [N - 77, words(N)];
    const options = { type: "f32", keys: depths, indices, descending: true, count: u32(live) };
    return ["argsort", options, { indices: overlay(orderOf(depths.subarray(0, live), -1), indices) }];
  },
  scan_with_a_total() {
    const sums = prefixes(keys, 5, (a, b) => (a + b) >>> 0);
    const options = { type: "u32", input: keys, output: words(N), total: words(1), initial: 5 };
    return ["scan", options, { output: u32(5, [...sums.subarray(0, -1)]), total: sums.slice(-1) }];
  },
  select_by_a_predicate() {
    const predicate = "fn predicate(x: f32, index: u32, limit: f32) -> bool { return x < limit; }";
    const [near, output] = [depths.filter((depth) => depth < 9), blank(Float32Array, N)];
    const options = { type: "f32", values: depths, predicate, parameters: Float32Array.of(9), output, kept: words(1) };
    return ["select", options, { output: overlay(near, output), kept: u32(near.length) }];
  },
  weighted_histogram() {
    const counts = new Uint32Array(3);
    depths.forEach((depth, index) => (counts[Math.floor(depth / 64)] += digits[index]));
    const options = { type: "f32", input: depths, bins: 3, range: [0, 192], counts: words(3) };
    return ["histogram", { ...options, weights: digits, weightType: "u32" }, { counts }];
  },
};

/** The entries that run only in Node, on the tuned path. */
export const OTHERS = {
  transform_with_the_index() {
    const transform = "fn transform(x: u32, index: u32) -> f32 { return f32(x + index); }";
    const options = { transform, inputType: "u32", outputType: "f32", input: digits, output: blank(Float32Array, N) };
    return ["transform", options, { output: Float32Array.from(digits, (digit, index) => digit + index) }];
  },
  fill_with_zeros: () => ["fillWithZeros", { array: words(9) }, { array: new Uint32Array(9) }],
  log_sum_exp() {
    const options = {
      type: "f32",
      operator: "logSumExp",
      input: Float32Array.of(1000, 1000),
      total: blank(Float32Array, 1),
    };
    return ["reduce", options, { total: ([sum]) => expect(Math.abs(sum - 1000 - Math.LN2) < 1e-3, `it is ${sum}`) }];
  },
  interpolated_quantiles() {
    const options = { type: "u32", input: u32(9, 1, 4, 2), fractions: [0.5, 1], method: "linear" };
    return ["quantiles", { ...options, values: blank(Float64Array, 2) }, { values: Float64Array.of(3, 9) }];
  },
  histogram_of_a_range_that_is_found() {
    const options = { type: "f64", input: Float64Array.of(1, 2, 5), bins: 2, range: "auto", counts: words(2) };
    const expected = { counts: u32(2, 1), outputEdges: Float64Array.of(1, 3, 5) };
    return ["histogram", { ...options, outputEdges: blank(Float64Array, 3) }, expected];
  },
  sort_pairs_apart() {
    const options = { type: "u32", keys: digits, values: keys, output: words(N), outputValues: words(N) };
    return ["sort", options, { output: sortedDigits, outputValues: pick(keys, orderOf(digits)) }];
  },
  sort_by_starts_and_ends: () => [
    "sort",
    { type: "u32", keys: u32(9, 7, 5, 2, 1), starts: u32(3, 0), ends: u32(5, 2) },
    { keys: u32(7, 9, 5, 1, 2) },
  ],
  argsort_in_rows: () => [
    "argsort",
    { type: "u32", keys: u32(5, 1, 2, 8), indices: words(4), rows: 2, indicesInLine: true },
    { indices: u32(1, 0, 0, 1) },
  ],
  argsort_to_i64: () => [
    "argsort",
    { type: "u32", keys: u32(5, 1, 2), indices: new BigInt64Array([7n, 7n, 7n]), i64Indices: true },
    { indices: new BigInt64Array([1n, 2n, 0n]) },
  ],
  sort_records: () => [
    "sortRecords",
    { type: "u32", valueType: { bytes: 8 }, records: u32(9, 1, 2, 4, 3, 4) },
    { records: u32(4, 3, 4, 9, 1, 2) },
  ],
  gather: () => [
    "gather",
    { type: { bytes: 8 }, values: u32(1, 2, 3, 4), indices: u32(1, 1, 0), output: words(6) },
    { output: u32(3, 4, 3, 4, 1, 2) },
  ],
  key_ranges: () => [
    "keyRanges",
    { type: "u32", keys: u32(0x0f, 0x01, 0x27, 0x70), ranges: words(6), bits: [4, 8] },
    { ranges: u32(0, 2, 2, 2, 2, 3) },
  ],
  scan_by_wide_keys: () => [
    "scan",
    { type: "u32", input: u32(1, 2, 3), keys: u32(1, 1, 1, 1, 1, 2), keyType: "u64", inclusive: true },
    { input: u32(1, 3, 3) },
  ],
  reduce_with_an_operator_and_a_map() {
    const map = "fn map(x: u32) -> vec2u { return vec2u(x | 1, 3); }";
    const step = ([scale, shift], x) => [Math.imul(scale, x | 1), Math.imul(shift, x | 1) + 3];
    const options = { type: { bytes: 8 }, operator: AFFINE, map, inputType: "u32", input: keys, total: words(2) };
    return ["reduce", options, { total: u32(keys.reduce(step, [1, 0])) }];
  },
  argmin_of_ranges: () => [
    "argmin",
    { type: "u32", input: u32(4, 1, 1, 0, 7), ranges: u32(0, 3, 3, 5), output: words(2), last: true },
    { output: u32(2, 0) },
  ],
  argmax: () => ["argmax", { type: "u32", input: keys, output: words(1) }, { output: u32(orderOf(keys, -1)[0]) }],
  bounding_box: () => [
    "minMax",
    { type: "f32", components: 2, input: Float32Array.of(1, 5, -2, 7), output: blank(Float32Array, 4) },
    { output: Float32Array.of(-2, 5, 1, 7) },
  ],
  partition_by_bytes() {
    const flags = Uint8Array.from(keys, (key) => key % 2);
    const options = { type: "u32", values: keys, flags, byteFlags: true, output: words(N), kept: words(1) };
    return ["partition", options, { output: pick(keys, [...odd, ...even]), kept: u32(odd.length) }];
  },
  clamped_indices: () => [
    "selectIndices",
    { type: "u32", values: keys, predicate: ODD, output: words(9), kept: words(1), clamped: true },
    { output: u32(odd.slice(0, 9)), kept: u32(9) },
  ],
  indices_of_flags: () => [
    "selectIndices",
    { flags: u32(0, 1, 0, 7), output: words(2), kept: words(1) },
    { output: u32(1, 3), kept: u32(2) },
  ],
  unique: () => [
    "unique",
    { type: "u32", values: digits, output: words(runEnds.length), indices: words(runEnds.length), kept: words(1) },
    { output: pick(digits, runEnds), indices: u32(runEnds), kept: u32(runEnds.length) },
  ],
  run_lengths: () => [
    "runLengths",
    { type: "u32", values: u32(7, 7, 7, 9), output: words(2), lengths: words(2), kept: words(1) },
    { output: u32(7, 9), lengths: u32(3, 1), kept: u32(2) },
  ],
  run_numbers: () => [
    "runNumbers",
    { type: { bytes: 8 }, values: u32(7, 1, 7, 1, 7, 2), output: words(3), kept: words(1) },
    { output: u32(0, 0, 1), kept: u32(2) },
  ],
  clamped_expansion: () => [
    "expand",
    { counts: u32(2, 0, 3), owners: words(4), total: words(1), clamped: true },
    { owners: u32(0, 0, 2, 2), total: u32(4) },
  ],
  dispatch_arguments: () => [
    "dispatchArguments",
    { count: u32(1000), elementsPerWorkgroup: 64, arguments: words(3), limit: 130 },
    { arguments: u32(3, 1, 1) },
  ],
  top_k() {
    const best = orderOf(depths, -1).slice(0, 20);
    const options = { type: "f32", input: depths, k: 20, values: blank(Float32Array, 20), indices: words(20) };
    return ["topK", options, { values: pick(depths, best), indices: u32(best) }];
  },
  kth_smallest: () => [
    "kthSmallest",
    { type: "u32", input: u32(5, 1, 3, 9), k: 2, values: words(1) },
    { values: u32(3) },
  ],
  kth_largest: () => [
    "kthLargest",
    { type: "u32", input: u32(5, 1, 3, 9), k: 2, values: words(1) },
    { values: u32(5) },
  ],
  median: () => [
    "median",
    { type: "u32", input: u32(5, 1, 3, 9, 7, 8), rows: 3, values: words(2) },
    { values: u32(3, 8) },
  ],
  quantiles: () => [
    "quantiles",
    { type: "u32", input: u32(5, 1, 3, 9, 7), fractions: [0, 0.8], values: words(2) },
    { values: u32(1, 7) },
  ],
  sample() {
    const logits = Float32Array.of(0, 2, -Infinity, 1.9, ...Array(4).fill(-Infinity));
    const settings = Float32Array.of(1, 0, 0.9, 0, 1, 0, 1, 0);
    const options = { type: "f32", logits, rows: 4, settings, randoms: u32(0xffffffff, 0), tokens: words(2) };
    return ["sample", options, { tokens: u32(3, 0xffffffff) }];
  },
  histogram_by_edges: () => [
    "histogram",
    {
      type: "u8",
      input: Uint8Array.of(1, 9, 4, 2, 5, 3),
      bins: [0, 4, 9],
      channels: 2,
      counts: u32(1, 1, 1, 1),
      accumulate: true,
    },
    { counts: u32(2, 3, 3, 1) },
  ],
  lower_bounds: () => [
    "lowerBounds",
    { type: "u32", keys: u32(30, 20, 20, 10), descending: true, probes: u32(20, 5), places: words(2), keyCount: 3 },
    { places: u32(1, 3) },
  ],
  upper_bounds: () => [
    "upperBounds",
    { type: "u32", keys: u32(10, 20, 20, 30), probes: u32(20, 5), places: words(2) },
    { places: u32(3, 0) },
  ],
  merge: () => [
    "merge",
    { type: "u32", a: u32(5, 1), b: u32(4, 2, 0), bCount: u32(2), descending: true, output: words(5) },
    { output: overlay([5, 4, 2, 1], words(5)) },
  ],
  group() {
    const [ids, members] = [[], indicesOf(digits)];
    const unique = [...new Set(digits)];
    for (const digit of digits) ids.push(unique.indexOf(digit));
    const offsets = [0, ...unique.map((_, group) => ids.filter((id) => id <= group).length)];
    const outputs = { ids: words(N), groups: words(1), unique: words(7), members: words(N), offsets: words(8) };
    const expected = { ids, groups: [7], unique, members: members.sort((a, b) => ids[a] - ids[b]), offsets };
    return ["group", { type: "u32", keys: digits, ...outputs }, expected];
  },
  group_totals: () => [
    "groupTotals",
    { type: "u32", ids: u32(1, 0, 1, 5), groups: u32(2), values: u32(-1, 2, 3, 4), sums: blank(BigUint64Array, 2) },
    { sums: BigUint64Array.of(2n, 2n ** 32n + 2n) },
  ],
  inner_join: () => [
    "innerJoin",
    { type: "u32", left: u32(5, 9, 2), right: u32(2, 5, 2), leftRows: words(2), rightRows: words(2), total: words(1) },
    { leftRows: u32(0, 2), rightRows: u32(1, 0), total: u32(3) },
  ],
  left_join: () => [
    "leftJoin",
    {
      type: "u32",
      left: u32(5, 9),
      right: u32(2, 5, 9),
      rightCount: u32(2),
      leftRows: words(2),
      rightRows: words(2),
      total: words(1),
    },
    { leftRows: u32(0, 1), rightRows: u32(1, -1), total: u32(2) },
  ],
  argsort_table: () => [
    "argsortTable",
    { type: "f32", keys: Float32Array.of(-0, NaN, 0, 2), descending: true, indices: words(4) },
    { indices: u32(1, 3, 0, 2) },
  ],
  mean_from_identity: () => [
    "scatterNd",
    {
      type: "f32",
      indexType: "i32",
      reduction: "mean",
      fromIdentity: true,
      repeatable: true,
      status: words(2),
      data: { buffer: Float32Array.of(99, 99), shape: [2] },
      indices: { buffer: Int32Array.of(0, 5, -2), shape: [3, 1] },
      updates: { buffer: Float32Array.of(1, 8, 2), shape: [3] },
    },
    { data: Float32Array.of(1.5, 99), status: u32(1, 1) },
  ],
  gather_in_batches: () => [
    "gatherNd",
    {
      type: "u32",
      indexType: "u32",
      batchDims: 1,
      clamp: true,
      output: words(2),
      data: { buffer: u32(1, 2, 3, 4), shape: [2, 2] },
      indices: { buffer: u32(7, 0), shape: [2, 1] },
    },
    { output: u32(2, 3) },
  ],
  bvh(gpu) {
    const node = (box, first, count) => [...new Uint32Array(Float32Array.from(box).buffer), first, count];
    const tree = u32(node([0, 0, 0, 2, 1, 1], 1, 0), node([0, 0, 0, 1, 1, 1], 0, 3), node([1, 0, 0, 3, 1, 1], 3, 1));
    const report = (bytes) => {
      const { leaves, leafItems, leavesByDepth, rootArea, faults } = gpu.bvhReport(bytes);
      expectSame("the figures", [leaves, leafItems, rootArea, ...leavesByDepth], [2, 4, 5, 0, 0, 2]);
      expectSame("the faults", faults.flatMap(Object.values), [
        "leaf outside its parent's box",
        1,
        64,
        undefined,
        "missing primitive",
        2,
        0,
        4,
      ]);
    };
    const layout = { size: 32, lower: 0, upper: 12, left: 24, leaves: "counted", first: 24, count: 28 };
    const format = { format: "binary", layout, primitives: 6, depthLimit: 4, label: "a tree" };
    return ["inspectBvh", { ...format, tree, report: blank(Uint8Array, gpu.bvhReportSize) }, { report }];
  },
};

async function sortsAnArray({ gpu }) {
  const input = Float32Array.of(3, 1, 2);
  expectSame("the copy", await gpu.sortArray(input), [1, 2, 3]);
  expectSame("the input", input, [3, 1, 2]);
}

async function callsCollectives(kit) {
  const code = await kit.gpu.shader({
    threads: 64,
    collectives: [
      { kind: "load", prefix: "input", type: "u32", items: 2, element: "data[index]" },
      { kind: "scan", prefix: "sums", type: "u32", items: 2 },
      { kind: "reduce", prefix: "high", type: "u32", items: 2, identity: "0", combine: "max(a, b)" },
      { kind: "store", prefix: "output", type: "u32", items: 2, statement: "data[index] = value" },
    ],
    kernel: `
      @group(0) @binding(0) var<storage, read_write> data: array<u32>;
      @compute @workgroup_size(64)
      fn main(builtins: UpsBuiltins) {
        ups_enter(builtins);
        let own = input_blocked(0, 128, 0);
        storageBarrier();
        output_blocked(0, 128, sums_inclusive(own, high_total(own)).items);
      }`,
  });
  const { device } = kit;
  const pipeline = await device.createComputePipelineAsync({
    layout: "auto",
    compute: { module: device.createShaderModule({ code }) },
  });
  const [input, layout] = [digits.slice(0, 128), pipeline.getBindGroupLayout(0)];
  const buffer = kit.buffer(input);
  kit.submit((encoder) => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer } }] }));
    pass.dispatchWorkgroups(1);
    pass.end();
  });
  expectSame(
    "the sums",
    await kit.read(buffer),
    prefixes(input, 6, (a, b) => a + b),
  );
}

async function namesAWrongArgument({ gpu, device }) {
  const input = device.createBuffer({ size: 16, usage: 0x8 });
  const error = await gpu.scan({ type: "u32", input }).catch((it) => it);
  expect(error.name === "UpsweepError" && error.argument === "input", `it gave ${error}`);
}

/** Turns entries into tests: `[name, body]` pairs, whose body takes a `Kit`. */
export const asTests = (entries) =>
  Object.entries(entries).map(([name, entry]) => [name, (kit) => kit.check(...entry(kit.gpu))]);

/** The tests that run in every runtime. */
export const quickSmokeTests = [
  ...asTests(QUICK),
  ...Object.entries({
    sorts_an_array: sortsAnArray,
    collectives: callsCollectives,
    wrong_argument: namesAWrongArgument,
  }),
];
