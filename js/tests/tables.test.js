// Tests the options that only the operations on tables have: lists of columns, nulls, and lists of outputs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { kitOf } from "./node.js";

const { gpu } = await kitOf("portable");
const words = (length) => new Uint32Array(length).fill(77);

test("a sequence groups by two columns, totals two and orders the groups", async () => {
  const shops = await gpu.upload(Uint32Array.of(7, 3, 7, 7, 7));
  const [days, hasDay] = [await gpu.upload(Int16Array.of(1, 1, 2, 1, 9)), await gpu.upload(Uint8Array.of(0b01011))];
  const prices = await gpu.upload(Float32Array.of(1, 2, 3, 4, 5));
  const day = { of: days, valid: { of: hasDay, bits: { length: 5 } } };
  const ids = gpu.temporary("u32", 5);
  const [names, isDated, sums, lastDays, order] = await Promise.all(
    ["u32", "bool", "f32", "i16", "u32"].map((type) => gpu.withCapacity(type, 4)),
  );
  const totals = { values: [prices, day], sums: [sums], maxima: [undefined, lastDays] };
  const plan = await gpu.sequence({
    steps: [
      ["group", { keys: [shops, day], ids, unique: names, uniqueValid: [undefined, isDated] }],
      ["groupTotals", { ids, groups: { of: names }, ...totals }],
      ["argsortTable", { keys: [names, sums], descending: [false, true], indices: order }],
    ],
  });
  (await kitOf("portable")).submit((encoder) => plan.record(encoder));
  const results = await Promise.all([names, isDated, sums, lastDays, order].map((array) => gpu.read(array)));
  assert.deepEqual(
    results.map((array) => [...array]),
    [
      [7, 3, 7],
      [1, 1, 0],
      [5, 2, 8],
      [1, 1, -32768],
      [1, 2, 0],
    ],
  );
});

test("a validity may be a byte for each row", async () => {
  const [means, counts] = [new Float64Array(2), words(2)];
  const values = { of: Int32Array.of(1, 5, 2, -9), valid: Uint8Array.of(1, 0, 1, 0) };
  await gpu.run("groupTotals", { ids: Uint32Array.of(0, 1, 0, 0), groups: 2, values, means, validCounts: counts });
  assert.deepEqual([...means, ...counts], [1.5, NaN, 2, 0]);
});

test("a mistake names its option", async () => {
  const keys = Uint32Array.of(1, 2);
  const grouping = { keys, ids: words(2), groups: words(1) };
  const pairs = { leftRows: words(2), rightRows: words(2), total: words(1) };
  for (const [argument, operation, options] of [
    ["valid", "group", { ...grouping, keys: { of: keys, valid: keys } }],
    ["keys", "group", { ...grouping, keys: [] }],
    ["keys", "group", { ...grouping, keys: { buffer: keys, type: { bytes: 4 } } }],
    ["unique", "group", { ...grouping, unique: [words(2), words(2)] }],
    ["uniqueValid", "group", { ...grouping, uniqueValid: new Uint8Array(2) }],
    ["sums", "groupTotals", { ids: keys, groups: 2, values: keys, sums: words(4) }],
    ["right", "innerJoin", { left: keys, right: new Float32Array(2), ...pairs }],
    ["descending", "argsortTable", { keys, indices: words(2), descending: [1] }],
    ["descending", "argsortTable", { keys: [keys, keys], indices: words(2), descending: [true] }],
  ]) {
    await assert.rejects(gpu.run(operation, options), { name: "UpsweepError", argument });
  }
});
