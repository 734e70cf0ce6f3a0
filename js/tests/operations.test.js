// Runs the smoke tests in Node, and tries each helper and collective once.

import assert from "node:assert/strict";
import { test } from "node:test";
import { kitOf, operationNames } from "./node.js";
import { asTests, OTHERS, QUICK, quickSmokeTests } from "./smoke.js";
import { SPATIAL } from "./spatial-cases.js";

for (const [name, run] of quickSmokeTests) test(`portable: ${name}`, async () => run(await kitOf("portable")));
for (const [name, run] of [...quickSmokeTests, ...asTests(OTHERS)])
  test(`tuned: ${name}`, async () => run(await kitOf("tuned")));

test("the smoke tests cover every operation that the planner has", async () => {
  const { gpu } = await kitOf("tuned");
  const covered = new Set(Object.values({ ...QUICK, ...OTHERS }).map((entry) => entry(gpu)[0]));
  // These hold their operands in lists and objects, and are tested in `arrays.test.js` and `spatial.test.js`.
  for (const name of ["sequence", "kernel", ...SPATIAL]) covered.add(name);
  assert.deepEqual(covered, await operationNames(gpu));
});

test("the helpers take and give typed arrays", async () => {
  const { gpu } = await kitOf("tuned");
  // A view into a larger buffer, of an odd number of packed elements.
  const halves = Int16Array.of(77, 3, -1, 2, 77).subarray(1, 4);
  assert.deepEqual(await gpu.sortArray(halves, { descending: true }), Int16Array.of(3, 2, -1));
  assert.deepEqual(await gpu.sortArray(new Uint32Array()), new Uint32Array());
  const words = Uint32Array.of(3, 1, 2);
  assert.deepEqual(await gpu.argsortArray(words), Uint32Array.of(1, 2, 0));
  assert.deepEqual(await gpu.scanArray(words), Uint32Array.of(0, 3, 4));
  assert.equal(await gpu.reduceArray(words, { operator: "max" }), 3);
  assert.equal(await gpu.reduceArray(new Uint32Array(), { initial: Uint32Array.of(4) }), 4);
  assert.equal(await gpu.reduceArray(BigInt64Array.of(2n ** 62n), { initial: -(2n ** 60n) }), 3n * 2n ** 60n);
  assert.deepEqual(
    await gpu.selectArray(words, "fn predicate(x: u32) -> bool { return x > 1; }"),
    Uint32Array.of(3, 2),
  );
  assert.deepEqual(await gpu.selectArray(words, Uint8Array.of(0, 1, 1)), Uint32Array.of(1, 2));
  assert.deepEqual(await gpu.topKArray(words, 2, { smallest: true }), {
    values: Uint32Array.of(1, 2),
    indices: Uint32Array.of(1, 2),
  });
  assert.deepEqual(await gpu.histogramArray(Buffer.from([1, 1, 2, 9]), 3), Uint32Array.of(0, 2, 1));
  assert.deepEqual(await gpu.histogramArray(words, Float64Array.of(0, 2.5, 9)), Uint32Array.of(2, 1));
  assert.deepEqual(words, Uint32Array.of(3, 1, 2));
});

test("`run` reads its arrays at once, and mixes them with buffers", async () => {
  const kit = await kitOf("tuned");
  const [input, output, total] = [Uint32Array.of(3, 1, 2), kit.buffer(new Uint32Array(3)), Uint32Array.of(99)];
  const done = kit.gpu.run("scan", { type: "u32", input, output, total });
  input.fill(0);
  await done;
  assert.deepEqual([...total, ...(await kit.read(output)), ...input], [6, 0, 3, 4, 0, 0, 0]);
});

test("the other collectives compile, and so does the workgroup index", async () => {
  const { gpu, device } = await kitOf("tuned");
  const collectives = [
    { kind: "rank", prefix: "parity", bits: 1, items: 1 },
    { kind: "sort", prefix: "keys", type: "f32", items: 1 },
    { kind: "sort", prefix: "pairs", type: "u32", valueType: "vec2f", items: 1 },
    { kind: "histogram", prefix: "seen", bins: 3, items: 1 },
  ];
  const kernel = `${gpu.workgroupIndexWgsl}
    @compute @workgroup_size(64)
    fn main(builtins: UpsBuiltins, @builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
      ups_enter(builtins);
      _ = keys_descending(array(1.0), 3);
      seen_add(pairs_ascending(parity_ranks(array(upsweep_workgroup_index(id, grid))), array(vec2f()), 9).keys);
    }`;
  const module = device.createShaderModule({ code: await gpu.shader({ threads: 64, collectives, kernel }) });
  assert.deepEqual(
    (await module.getCompilationInfo()).messages.filter(({ type }) => type === "error"),
    [],
  );
});
