// Tests `run` with parameters of every size for a map or a predicate, and with indices that are out of range.

import assert from "node:assert/strict";
import { test } from "node:test";
import { kitOf, refused } from "./node.js";

const kit = await kitOf("portable");
const { gpu } = kit;

/** Each entry is a WGSL type of parameters, the number of floats in it, and an expression for the last of them. */
const PARAMETERS = [
  ["f32", 1, "p"],
  ["vec2f", 2, "p.y"],
  ["vec3f", 3, "p.z"],
  ["vec4f", 4, "p.w"],
  ["array<f32, 5>", 5, "p[4]"],
  ["mat4x4f", 16, "p[3][3]"],
  ["array<vec4f, 16>", 64, "p[15].w"],
];

for (const [type, length, last] of PARAMETERS) {
  test(`a predicate and a map take parameters of the type ${type}`, async () => {
    const input = Float32Array.of(1, 5, 3);
    const predicate = `fn predicate(x: f32, index: u32, p: ${type}) -> bool { return x > ${last}; }`;
    const map = `fn map(x: f32, index: u32, p: ${type}) -> f32 { return x * ${last}; }`;
    const floats = Float32Array.from({ length }, (_, index) => (index === length - 1 ? 2 : 99));
    const inside = kit.buffer(Float32Array.of(99, ...floats));
    const forms = [
      floats,
      kit.buffer(floats),
      ...[{}, { length: 1 }, { size: 4 * length }].map((it) => ({ buffer: inside, offset: 4, ...it })),
    ];
    for (const parameters of forms) {
      const [output, kept, total] = [new Float32Array(2), new Uint32Array(1), new Float32Array(1)];
      await gpu.run("select", { values: input, predicate, parameters, output, kept });
      await gpu.run("reduce", { input, map, parameters, total });
      assert.deepEqual([...output, ...kept, ...total], [5, 3, 2, 18]);
    }
    const output = new Float32Array(3);
    await gpu.run("scan", { input, map, parameters: floats, output });
    assert.deepEqual([...output], [0, 2, 12]);
    await refused(
      gpu.run("scan", { input, map, parameters: floats.subarray(1), output }),
      "parameters",
      RegExp(`give it ${4 * length} bytes`),
    );
  });
}

test("parameters of the wrong class are refused", async () => {
  const sum = async (type, body, parameters) => {
    const map = `struct Mixed { scale: f32, times: u32 }
      fn map(x: f32, index: u32, p: ${type}) -> f32 { return ${body}; }`;
    const total = new Float32Array(1);
    await gpu.run("reduce", { input: Float32Array.of(1, 2), map, parameters, total });
    return total[0];
  };
  await refused(sum("f32", "p", Uint32Array.of(2)), "parameters", /is a Uint32Array: make it a Float32Array/);
  await refused(sum("vec2f", "p.x", Float64Array.of(2, 3)), "parameters", /is a Float64Array: make it a Float32Array/);
  await refused(sum("u32", "f32(p)", Float32Array.of(2)), "parameters", /is a Float32Array: make it a Uint32Array/);
  const [mixed, body] = [Float32Array.of(0.5, 4), "x * p.scale * f32(p.times)"];
  await refused(sum("Mixed", body, mixed), "parameters", /with 4 at index 1, where the type is `u32`/);
  new Uint32Array(mixed.buffer)[1] = 4;
  assert.equal(await sum("Mixed", body, mixed), 6);
});

for (const [Indices, bad] of [
  [Uint32Array, 7],
  [Int32Array, -4],
  [BigInt64Array, 2n ** 32n],
]) {
  for (const elements of [undefined, 0]) {
    const where = elements === 0 ? " along an axis" : "";
    test(`the index ${bad} is refused${where}, unless the caller has said what to do`, async () => {
      const indices = {
        buffer: Indices.of(Indices === BigInt64Array ? 1n : 1, bad),
        shape: elements === 0 ? [2] : [2, 1],
      };
      const call = (operation, options) => {
        const [data, output] = [Float32Array.of(1, 2, 3), Float32Array.of(77, 77)];
        const rest = operation === "gatherNd" ? { output } : { updates: { buffer: Float32Array.of(8, 9), shape: [2] } };
        const done = gpu.run(operation, { data: { buffer: data, shape: [3] }, indices, elements, ...rest, ...options });
        return { done, result: operation === "gatherNd" ? output : data };
      };
      for (const [operation, untouched, skipped, clamped] of [
        ["scatterNd", [1, 2, 3], [1, 8, 3], bad < 0 ? [9, 8, 3] : [1, 8, 9]],
        ["gatherNd", [77, 77], [2, 0], bad < 0 ? [2, 1] : [2, 3]],
      ]) {
        for (const options of [{}, { clamp: false }]) {
          const { done, result } = call(operation, options);
          await refused(done, "indices", /out of range in 1 of its tuples, first in tuple 1: .*`clamp`.*`status`/);
          assert.deepEqual([...result], untouched);
        }
        const status = new Uint32Array(2);
        for (const [options, expected] of [
          [{ status }, skipped],
          [{ clamp: true }, clamped],
          [{ count: 0 }, untouched],
        ]) {
          const { done, result } = call(operation, options);
          await done;
          assert.deepEqual([...result], expected);
        }
        assert.deepEqual([...status], [1, 1]);
      }
    });
  }
}

test("`gather`, which has neither option, gives zeros for an index out of range", async () => {
  const output = Float64Array.of(77, 77);
  await gpu.run("gather", { values: Float64Array.of(1.5, 2.5), indices: Uint32Array.of(7, 1), output });
  assert.deepEqual([...output], [0, 2.5]);
});
