// Every operation that orders floats must order them as numbers, unless it is asked for the total order.

import assert from "node:assert/strict";
import { test } from "node:test";
import { kitOf, refused } from "./node.js";

const { gpu } = await kitOf("portable");

const [NEGATIVE_NAN, NEGATIVE_ZERO, ZERO, ONE] = [0xffc00000, 0x80000000, 0, 0x3f800000];
const floats = (...bits) => new Float32Array(Uint32Array.from(bits).buffer);
const words = (length) => new Uint32Array(length);
const mixed = () => floats(ONE, ZERO, NEGATIVE_ZERO, NEGATIVE_NAN);
const zeros = () => floats(ZERO, NEGATIVE_ZERO, ONE);

/**
 * Each entry is an operation, its options, the output to check, and that output's words in the numeric and the total
 * order.
 */
const ORDERED = [
  [
    "sort",
    () => ({ keys: mixed() }),
    "keys",
    [ZERO, NEGATIVE_ZERO, ONE, NEGATIVE_NAN],
    [NEGATIVE_NAN, NEGATIVE_ZERO, ZERO, ONE],
  ],
  ["argsort", () => ({ keys: mixed(), indices: words(4) }), "indices", [1, 2, 0, 3], [3, 2, 1, 0]],
  [
    "sortRecords",
    () => ({ records: floats(NEGATIVE_NAN, 5, ONE, 6) }),
    "records",
    [ONE, 6, NEGATIVE_NAN, 5],
    [NEGATIVE_NAN, 5, ONE, 6],
  ],
  ["topK", () => ({ input: mixed(), k: 1, values: floats(0), indices: words(1) }), "indices", [3], [0]],
  ["kthSmallest", () => ({ input: mixed(), k: 1, values: floats(ONE) }), "values", [ZERO], [NEGATIVE_NAN]],
  ["kthLargest", () => ({ input: mixed(), k: 1, values: floats(0) }), "values", [NEGATIVE_NAN], [ONE]],
  ["median", () => ({ input: mixed(), values: floats(0) }), "values", [NEGATIVE_NAN], [NEGATIVE_ZERO]],
  ["quantiles", () => ({ input: zeros(), fractions: [0], values: floats(ONE) }), "values", [ZERO], [NEGATIVE_ZERO]],
  [
    "lowerBounds",
    () => ({ keys: floats(ZERO, ONE), probes: floats(NEGATIVE_NAN), places: words(1) }),
    "places",
    [2],
    [0],
  ],
  [
    "upperBounds",
    () => ({ keys: floats(ZERO, ONE), probes: floats(NEGATIVE_ZERO), places: words(1) }),
    "places",
    [1],
    [0],
  ],
  [
    "merge",
    () => ({ a: floats(ZERO), b: floats(NEGATIVE_ZERO), output: floats(1, 1) }),
    "output",
    [ZERO, NEGATIVE_ZERO],
    [NEGATIVE_ZERO, ZERO],
  ],
];

for (const [operation, make, name, numeric, total] of ORDERED) {
  test(`${operation} takes either order`, async () => {
    for (const [order, expected] of [
      [{}, numeric],
      [{ numeric: true }, numeric],
      [{ totalOrder: false }, numeric],
      [{ totalOrder: true }, total],
      [{ numeric: false }, total],
    ]) {
      const options = { ...make(), ...order };
      await gpu.run(operation, options);
      assert.deepEqual([...new Uint32Array(options[name].buffer)], expected, JSON.stringify(order));
    }
    await refused(gpu.run(operation, { ...make(), numeric: true, totalOrder: true }), "numeric", /with `totalOrder`/);
  });
}

test("`bits` implies the total order, unless `numeric` is asked for", async () => {
  assert.deepEqual([...(await gpu.argsortArray(mixed(), { bits: [0, 32] }))], [3, 2, 1, 0]);
  assert.deepEqual([...(await gpu.argsortArray(mixed(), { bits: [0, 32], numeric: true }))], [1, 2, 0, 3]);
});

test("the helpers take either order", async () => {
  for (const [order, expected] of [
    [{}, [-0, 0, 1, NaN]],
    [{ numeric: true }, [0, -0, 1, NaN]],
    [{ totalOrder: true }, [NaN, -0, 0, 1]],
    [{ numeric: false }, [NaN, -0, 0, 1]],
  ]) {
    assert.deepEqual([...(await gpu.sortArray(mixed(), order))], expected);
  }
  assert.deepEqual([...(await gpu.topKArray(mixed(), 1)).indices], [3]);
  assert.deepEqual([...(await gpu.topKArray(mixed(), 1, { totalOrder: true })).indices], [0]);
});

test("a run of floats goes on through both zeros, and through NaNs", async () => {
  const values = floats(ZERO, NEGATIVE_ZERO, ZERO, ONE, NEGATIVE_NAN, 0x7fc00000);
  const [lengths, kept, input] = [words(3), words(1), words(6).fill(1)];
  await gpu.run("runLengths", { values, output: new Float32Array(3), lengths, kept });
  await gpu.run("scan", { input, keys: values });
  assert.deepEqual([[...lengths], kept[0], [...input]], [[3, 1, 2], 3, [0, 1, 2, 0, 0, 1]]);
});
