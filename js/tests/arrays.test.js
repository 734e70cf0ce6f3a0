// Tests arrays on the GPU, the counts that travel with them, `read`, sequences, a caller's own kernels, and `warmUp`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Upsweep } from "upsweep";
import { blank, randomWords } from "./kit.js";
import { kitOf, refused, withMethods } from "./node.js";

const kit = await kitOf("portable");
const { gpu, device } = kit;
const words = (...values) => Uint32Array.from(values);
const run = (...plans) => kit.submit((encoder) => plans.forEach((plan) => plan.record(encoder)));
const ODD = "fn predicate(x: u32) -> bool { return x % 2 == 1; }";

/** An array with a count, whose elements and count hold garbage. */
async function dirty(length) {
  const array = await gpu.withCapacity("u32", length);
  array.write(blank(Uint32Array, length));
  return array;
}

test("an array of any class reads back as it was uploaded or written", async () => {
  for (const data of [
    Int8Array.of(-1, 2, 3, 4, 5),
    Uint16Array.of(7),
    Float64Array.of(0.1, -0),
    BigInt64Array.of(-5n),
    words(),
  ]) {
    const array = await gpu.upload(data);
    assert.deepEqual(await gpu.read(array), data);
    array.write(data.toReversed());
    assert.deepEqual(await gpu.read(array), data.toReversed());
  }
  const depths = await gpu.withCapacity("f32", 9);
  assert.deepEqual(await gpu.read(depths), new Float32Array());
  depths.write(Float32Array.of(0.5, 1.5));
  assert.deepEqual(await gpu.read(depths), Float32Array.of(0.5, 1.5));
  assert.deepEqual(await gpu.read(await gpu.zeros({ bytes: 8 }, 2), Int32Array), new Int32Array(4));
});

test("`read` takes any part of a buffer that has `COPY_SRC` or only `STORAGE` usage", async () => {
  for (const usage of [0x4, 0x80]) {
    const buffer = device.createBuffer({ size: 16, usage: usage | 0x8 });
    device.queue.writeBuffer(buffer, 0, Uint16Array.of(1, 2, 3, 4, 5, 6, 2, 0));
    assert.deepEqual(await gpu.read({ buffer, offset: 4, length: 3 }, "u16"), Uint16Array.of(3, 4, 5));
    assert.deepEqual(await gpu.read({ buffer, offset: 12 }, Uint32Array), words(2));
    assert.deepEqual(await gpu.read({ buffer, type: "u16", count: { buffer, offset: 12 } }), Uint16Array.of(1, 2));
    assert.equal((await gpu.read(buffer, "u8")).length, 16);
  }
});

test("a count travels from a select through a sort and a scan", async () => {
  const data = randomWords(3001).map((word) => word % 1000);
  const [values, kept, sums] = [await gpu.upload(data), await dirty(3001), await dirty(3001)];
  run(
    await gpu.select({ values, predicate: ODD, output: kept }),
    await gpu.sort({ keys: kept }),
    await gpu.scan({ input: kept, output: sums, inclusive: true }),
  );
  const sorted = data.filter((value) => value % 2).sort();
  let sum = 0;
  assert.deepEqual([await gpu.read(kept), await gpu.read(sums)], [sorted, sorted.map((value) => (sum += value))]);
});

test("a count may be in rows, or that of another array", async () => {
  const [input, total, other] = [await gpu.upload(words(1, 2, 3, 4, 5, 6)), await dirty(3), await dirty(5)];
  other.write(words(0, 0));
  for (const rows of [2, other.count, { of: other }]) {
    run(await gpu.reduce({ input, total, rows: 2, count: { rows } }));
    assert.deepEqual(await gpu.read(total), words(3, 7));
  }
});

test("an array of numbers can hold pairs, points and tensors", async () => {
  const [input, output] = [await gpu.upload(Float32Array.of(1, 9, 4, 2)), await gpu.zeros("f32", 4)];
  run(await gpu.minMax({ input, output, components: 2 }));
  assert.deepEqual(await gpu.read(output), Float32Array.of(1, 2, 4, 9));
  const indices = { ...(await gpu.upload(Int32Array.of(1, 0))), shape: [2, 1] };
  run(await gpu.gatherNd({ data: { ...input, shape: [2, 2] }, indices, output }));
  assert.deepEqual(await gpu.read(output), Float32Array.of(4, 2, 1, 9));
});

for (const path of ["portable", "tuned"]) {
  test(`${path}: a sequence spans families, and reports an overflow`, async () => {
    const own = await kitOf(path);
    const data = randomWords(5000).map((word) => word % 1000);
    const expected = data.map((value) => 3 * value).filter((value) => value % 2);
    for (const capacity of [5000, 7]) {
      const [input, status] = [await own.gpu.upload(data), await own.gpu.upload(words(77, 77))];
      const [tripled, odd] = [own.gpu.temporary("u32", 5000), own.gpu.temporary("u32", capacity)];
      const output = await own.gpu.withCapacity("u32", capacity);
      const steps = [
        ["transform", { transform: "fn transform(x: u32) -> u32 { return 3 * x; }", input, output: tripled }],
        ["select", { values: tripled, predicate: ODD, output: odd }],
        ["sort", { keys: odd, output }],
      ];
      await own.gpu.load("sequence", "transform", "select", "sort");
      const scratch = own.buffer(blank(Uint8Array, own.gpu.scratchSize("sequence", { steps }) + 4));
      const plan = await own.gpu.sequence({ steps, status, scratch });
      own.submit((encoder) => plan.record(encoder));
      assert.deepEqual(await own.gpu.read(output), expected.slice(0, capacity).sort());
      const [step, needed] = await own.gpu.read(status);
      assert.deepEqual(capacity === 7 ? [step, needed] : [1, needed], [1, capacity === 7 ? expected.length : 0]);
    }
  });
}

test("a caller's kernel follows a count, appends, and runs on a grid", async () => {
  const kernel = `
    @group(0) @binding(0) var<storage, read> input: array<u32>;
    @group(0) @binding(1) var<uniform> live: u32;
    @group(0) @binding(2) var<storage, read_write> doubled: array<u32>;
    @group(0) @binding(3) var<storage, read_write> large: array<u32>;
    @group(0) @binding(4) var<storage, read_write> taken: atomic<u32>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) {
      if id.x >= live { return; }
      doubled[id.x] = 2 * input[id.x];
      if input[id.x] > 5 { large[atomicAdd(&taken, 1)] = input[id.x]; }
    }
    @compute @workgroup_size(1)
    fn grid(@builtin(global_invocation_id) id: vec3u) { doubled[id.y] += id.y + 1; }`;
  const [input, doubled, array] = [await dirty(9), await dirty(9), await dirty(9)];
  input.write(words(1, 8, 3));
  const [count, append] = [{ of: input }, { name: "large", array, counter: "taken" }];
  run(
    await gpu.kernel({
      kernel,
      threads: count,
      bindings: { input },
      counts: { live: count },
      outputs: { doubled },
      append,
    }),
  );
  assert.deepEqual([await gpu.read(doubled), await gpu.read(array)], [words(2, 16, 6), words(8)]);

  const [cells, output] = [gpu.temporary("u32", 3), words(77, 77, 77)];
  const steps = [
    ["fillWithZeros", { array: cells }],
    ["kernel", { kernel, entryPoint: "grid", workgroups: [1, 3, 1], bindings: { doubled: cells } }],
    ["scan", { input: cells, output, inclusive: true }],
  ];
  await gpu.run("sequence", { steps });
  assert.deepEqual(output, words(1, 3, 6));
});

test("a transform, a map and a predicate read views and several columns", async () => {
  const records = Float32Array.of(1, 10, 2, 20, 3, 30);
  const input = [
    { of: records, field: { type: "f32", offset: 4, stride: 8 } },
    { of: Int8Array.of(-1, -2), through: words(1, 0, 9) },
    { of: Uint8Array.of(0b1010), bits: { offset: 1, length: 3 } },
  ];
  const signature = "(a: f32, b: i32, c: bool, index: u32, scale: f32)";
  const [parameters, output] = [Float32Array.of(2), [blank(Float32Array, 3), blank(Uint8Array, 3)]];
  const transform = `struct Both { sum: f32, flag: u32 }
    fn transform${signature} -> Both { return Both(scale * a + f32(b), u32(c) + index); }`;
  await gpu.run("transform", { transform, input, output, parameters });
  assert.deepEqual(output, [Float32Array.of(18, 39, 60), Uint8Array.of(1, 1, 3)]);

  const total = blank(Float32Array, 1);
  const map = `fn map${signature} -> f32 { return select(0, scale * a, c); }`;
  await gpu.run("reduce", { input, map, parameters, total });
  const [predicate, kept] = [`fn predicate${signature} -> bool { return c && a > scale; }`, words(77)];
  const [selected, indices] = [blank(Int16Array, 2), blank(Uint32Array, 2)];
  await gpu.run("select", {
    values: Int16Array.of(-4, 5, 6),
    columns: input,
    predicate,
    parameters,
    output: selected,
    kept,
  });
  await gpu.run("selectIndices", { values: input, predicate, parameters, output: indices, kept });
  assert.deepEqual([...total, ...selected, ...indices, ...kept], [80, -4, 6, 0, 2, 2]);
});

test("a seed gives the same tokens in every plan, and new ones on every run", async () => {
  const logits = await gpu.upload(Float32Array.from({ length: 64 * 9 }, (_, index) => (index % 9 < 4 ? 1 : 0)));
  const [tokens, logProbabilities] = [await dirty(64), await gpu.zeros("f32", 64)];
  const draws = async (seed) => {
    const plan = await gpu.sample({
      logits,
      rows: 8,
      rowStride: 9,
      tokens,
      logProbabilities,
      temperature: 0.8,
      topK: 4,
      topP: 1,
      seed,
    });
    return Promise.all([0, 1].map(() => (run(plan), gpu.read(tokens))));
  };
  const [first, second] = await draws(42);
  assert.deepEqual(new Set(first), new Set([0, 1, 2, 3]));
  assert.notDeepEqual(first, second);
  assert.deepEqual(await draws(await gpu.upload(BigUint64Array.of(42n))), [first, second]);
  assert.notDeepEqual((await draws(43n))[0], first);
  const expected = 1 - Math.log(4 * Math.E + 4);
  assert.ok((await gpu.read(logProbabilities)).every((it) => Math.abs(it - expected) < 1e-5));
});

test("after `warmUp`, no plan of that size or a smaller one compiles anything", async () => {
  let compiled = 0;
  const createComputePipelineAsync = (descriptor) => ++compiled && device.createComputePipelineAsync(descriptor);
  const watched = await Upsweep.create(withMethods(device, { createComputePipelineAsync }));
  const steps = (input, total) => [
    ["scan", { input }],
    ["reduce", { input, total }],
  ];
  compiled = 0;
  await watched.warmUp("scan", { input: watched.temporary("f32", 100_000) });
  await watched.warmUp("sequence", { steps: steps(await watched.zeros("u32", 100_000), watched.temporary("u32", 1)) });
  assert.ok(compiled > 0);
  compiled = 0;
  for (const length of [1, 999, 20_000, 100_000]) {
    await watched.scan({ input: await watched.zeros("f32", length) });
    await watched.sequence({ steps: steps(await watched.zeros("u32", length), await watched.zeros("u32", 1)) });
  }
  assert.equal(compiled, 0);
});

test("a wrong array, view or step is named with its remedy", async () => {
  const [floats, counted, plain] = [await gpu.upload(Float32Array.of(1, 2)), await dirty(2), await gpu.zeros("u32", 2)];
  const [garbage, transform] = [gpu.temporary("u32", 2), "fn transform(x: u32) -> u32 { return x; }"];
  const sequence = (...steps) => gpu.sequence({ steps });
  for (const [call, argument, pattern] of [
    [
      () => gpu.sort({ type: "u32", keys: floats }),
      "keys",
      /is an array of "f32", but `type` is "u32": make it an array of "u32"/,
    ],
    [() => gpu.gather({ values: plain, indices: floats, output: counted }), "indices", /is an array of "f32"/],
    [() => gpu.scan({ input: counted, output: plain }), "output", /has no count: make it with `withCapacity`/],
    [() => gpu.unique({ type: "u32", values: plain.buffer, output: counted.buffer }), "kept", /name one `u32`/],
    [() => gpu.sort({ keys: { ...plain, type: "word" } }), "keys", /`type` that is "word"/],
    [() => gpu.sort({ type: "u32", keys: { buffer: plain.buffer, count: counted.count } }), "keys", /only with `type`/],
    [() => gpu.sort({ keys: plain, count: { rows: 1 } }), "count", /give `rows` or `axis`/],
    [() => gpu.sort({ keys: garbage }), "keys", /temporary array/],
    [() => gpu.scan({ input: [plain, counted] }), "type", /is missing/],
    [() => gpu.transform({ transform, input: plain.buffer, output: counted }), "input", /has no type.*`inputType`/],
    [() => gpu.transform({ transform, input: floats, output: counted }), "transform", /^transform:1: /],
    [() => gpu.sample({ logits: floats, tokens: plain, topK: 1, settings: floats }), "topK", /with `settings`/],
    [() => gpu.sample({ logits: floats, tokens: plain, seed: -1 }), "seed", /is -1/],
    [
      () => sequence(["sort", { keys: plain }], ["sort", { keys: garbage }]),
      "keys",
      /^step 1 \(sort\): .*`fillWithZeros`/,
    ],
    [() => sequence(["sort", { keys: plain, decending: true }]), "decending", /^step 0 \(sort\): /],
    [() => sequence({ sort: { keys: plain } }), "steps", /wrong step 0/],
    [() => sequence(["shuffle", {}]), "operation", /one of "sort"/],
    [() => gpu.zeros("u32", -1), "length", /is -1/],
    [() => gpu.zeros("u32", 2 ** 40), "length", /maxBufferSize/],
    [() => gpu.withCapacity("float", 1), "type", /is "float"/],
    [() => gpu.upload([1, 2]), "data", /make it a typed array/],
    [() => gpu.upload(Float32Array.of(1), "u32"), "data", /make it a Uint32Array/],
    [async () => plain.write(words(1)), "data", /has 1 elements: give the array's 2/],
    [() => gpu.read(plain.buffer), "type", /is missing/],
    [() => gpu.read({ ...plain, length: 3 }), "source", /ends at byte 12/],
    [() => gpu.read(device.createBuffer({ size: 4, usage: 0x40 }), "u32"), "source", /`COPY_SRC` or `STORAGE`/],
  ]) {
    await refused(call(), argument, pattern);
  }
});
