// The promises that every plan keeps: clear errors for wrong calls, cheap recording, clean destruction, and fallbacks
// on devices that misbehave.

import assert from "node:assert/strict";
import { test } from "node:test";
import { requirements, Upsweep } from "upsweep";
import { kitOf, refused, withMethods } from "./node.js";

const words = (...values) => Uint32Array.from(values);

test("a wrong argument is named with its remedy, and the caller's encoder stays valid", async () => {
  const kit = await kitOf("portable");
  const { gpu, device } = kit;
  const [input, short, uniform] = [
    kit.buffer(words(1, 2, 3, 4)),
    kit.buffer(words(0)),
    device.createBuffer({ size: 16, usage: 0x40 }),
  ];
  const foreign = (await kitOf("tuned")).buffer(words(1, 2, 3, 4));
  const [encoder, plan] = [device.createCommandEncoder(), await gpu.scan({ type: "u32", input })];
  const scan = (options) => gpu.scan({ type: "u32", input, ...options });
  const sort = (options) => gpu.sort({ type: "u32", keys: input, ...options });
  const operator = (body) =>
    `fn identity() -> u32 { return 0; }\nfn combine(a: u32, b: u32) -> u32 {\n return ${body}; }`;
  await gpu.load("inspectBvh");
  device.pushErrorScope("validation");
  for (const [call, argument, pattern] of [
    [() => gpu.scan(), "options", /is missing: make it an object/],
    [() => scan({ type: "float" }), "type", /is "float": make it/],
    [() => sort({ type: "bool" }), "type", /one of "u32", "i32"/],
    [() => scan({ type: { bytes: 6 } }), "type", /multiple of 4/],
    [() => scan({ type: { bytes: 256 }, operator: operator("a") }), "type", /at most 128/],
    [() => scan({ type: { bytes: 8 }, operator: operator("a") }), "operator", /4 bytes in WGSL but 8 in its option/],
    [() => scan({ input: undefined }), "input", /is missing: make it a GPUBuffer/],
    [() => scan({ input: words(1) }), "input", /Uint32Array.*`run`/],
    [() => scan({ output: null }), "output", /is null/],
    [() => scan({ input: uniform }), "input", /GPUBufferUsage.STORAGE/],
    [() => scan({ output: foreign }), "output", /another device's/],
    [() => scan({ input: { buffer: input, offset: 2 } }), "input", /multiple of 4/],
    [() => scan({ input: { buffer: input, offset: 20 } }), "input", /ends at byte 20/],
    [() => scan({ input: { buffer: input, length: -1 } }), "input", /`length` that is -1/],
    [() => scan({ input: { buffer: input, length: 2 ** 53 } }), "input", /shorten it|split it/],
    [() => scan({ input: { buffer: input, len: 2 } }), "input", /`len` that is not an option/],
    [() => scan({ inclusve: true }), "inclusve", /not an option here: choose among .*inclusive/],
    [() => scan({ inclusive: "yes" }), "inclusive", /true or false/],
    [() => scan({ count: 1.5 }), "count", /whole number/],
    [() => scan({ count: NaN }), "count", /is NaN/],
    [() => scan({ initial: -1 }), "initial", /that `type` can hold/],
    [() => scan({ rows: 3 }), "rows", /3/],
    [() => scan({ rows: 2, axis: [1, 2, 2] }), "rows", /with `axis`/],
    [() => scan({ input: kit.buffer(new Uint32Array(99_999)), scratch: short }), "scratch", /at least/],
    [() => scan({ operator: "add" }), "operator", /"sum", "product"/],
    [() => scan({ operator: operator("a + snake_case") }), "operator", /^operator:3: .*snake_case/],
    [() => scan({ operator: operator("a & b | a") }), "operator", /^operator:3: /],
    [() => scan({ operator: operator("ups_params.limit") }), "operator", /^operator:3: .*`ups_params`/],
    [() => scan({ operator: operator(Array(30_000).fill("a").join("+")) }), "operator", /^operator:3: /],
    [
      () => scan({ map: "fn half(x: u32) -> u32 { return x; }\nfn map(x: u32) -> u32 { return half(); }" }),
      "map",
      /^map:2: /,
    ],
    [
      () =>
        gpu.shader({
          threads: 64,
          collectives: [],
          kernel: "@compute @workgroup_size(64) fn main() { _ = ups_thread; }",
        }),
      "kernel",
      /ups_enter/,
    ],
    [() => sort({ values: kit.buffer(words(1, 2, 3, 4)), outputValues: short }), "outputValues", /at least 4/],
    [() => sort({ values: input }), "values", /`keys` overlap/],
    [() => sort({ starts: short }), "ends", /is missing/],
    [() => sort({ bits: [0, 33] }), "bits", /0\.\.32/],
    [() => gpu.minMax({ type: "f32", components: 17, input, output: short }), "components", /1 to 16/],
    [
      () => gpu.gatherNd({ type: "u32", indexType: "u32", data: input, indices: short, output: short }),
      "data",
      /`shape` that is missing/,
    ],
    [() => gpu.sortArray([3, 1, 2]), "keys", /make it a typed array/],
    [() => gpu.topKArray(words(1), 2 ** 40), "k", /from 0 to 1 of them/],
    [() => gpu.histogramArray(words(1), -1), "bins", /is -1/],
    [() => gpu.run("shuffle", {}), "operation", /one of "sort"/],
    [
      () => gpu.shader({ threads: 64, collectives: [], kernel: "\nfn my_name() { no_such(); }" }),
      "kernel",
      /^kernel:2: .*no_such/,
    ],
    [async () => gpu.bvhReport(words(1)), "bytes", /at least/],
    [async () => plan.record(device), "target", /GPUCommandEncoder/],
    [async () => requirements(null), "adapter", /not a GPUAdapter/],
    [() => Upsweep.create(kit.adapter), "device", /not a GPUDevice/],
  ]) {
    await refused(call(), argument, pattern);
  }
  assert.equal(await device.popErrorScope(), null);
  plan.record(encoder);
  device.queue.submit([encoder.finish()]);
  assert.deepEqual(await kit.read(input), words(0, 1, 3, 6));
});

test("the caller's own errors are not mistaken for the package's", async () => {
  const kit = await kitOf("portable");
  kit.device.pushErrorScope("validation");
  const planned = kit.gpu.scan({ type: "u32", input: kit.buffer(words(1)) });
  kit.device.createBuffer({ size: 4, usage: 0 });
  assert.ok(await kit.device.popErrorScope());
  await planned;
});

test("a failed allocation is an error that frees what was allocated and keeps the arrays", async () => {
  const { device } = await kitOf("portable");
  const live = new Set();
  const createBuffer = (descriptor) => {
    if (descriptor.size === 4000) throw new RangeError("no room");
    const buffer = device.createBuffer(descriptor);
    live.add(buffer);
    return Object.defineProperty(buffer, "destroy", { value: () => live.delete(buffer) });
  };
  const [gpu, input] = [await Upsweep.create(withMethods(device, { createBuffer })), new Uint32Array(1000).fill(1)];
  await refused(
    gpu.run("scan", { type: "u32", input, total: words(0) }),
    "input",
    /does not fit the device's memory: destroy/,
  );
  assert.deepEqual([live.size, input.every((it) => it === 1)], [0, true]);
});

test("an out-of-memory error from the device is reported too", async () => {
  const kit = await kitOf("portable");
  const filters = [];
  let isFull = false;
  const device = withMethods(kit.device, {
    pushErrorScope: (filter) => filters.push(filter),
    popErrorScope: async () => (filters.pop() === "out-of-memory" && isFull ? { message: "no room" } : null),
  });
  const gpu = await Upsweep.create(device);
  isFull = true;
  await refused(Upsweep.create(device), "results", /does not fit the device's memory/);
  await refused(gpu.scan({ type: "u32", input: kit.buffer(words(1)) }), "scratch", /does not fit the device's memory/);
});

test("plans share an encoder and a pass, and record again without the planner", async () => {
  const kit = await kitOf("portable");
  const created = [];
  const watched = ["createBuffer", "createBindGroup", "createComputePipeline", "createComputePipelineAsync"].map(
    (name) => [name, (descriptor) => created.push(name) && kit.device[name](descriptor)],
  );
  const gpu = await Upsweep.create(withMethods(kit.device, Object.fromEntries(watched)));
  const [a, b] = [kit.buffer(words(1, 1, 1, 1)), kit.buffer(words(2, 2))];
  const first = await gpu.scan({ type: "u32", input: a, inclusive: true });
  assert.ok(created.splice(0).includes("createComputePipelineAsync"));
  const second = await gpu.scan({ type: "u32", input: b, inclusive: true });
  assert.deepEqual(new Set(created.splice(0)), new Set(["createBuffer", "createBindGroup"]));
  kit.submit((encoder) => {
    first.record(encoder);
    const pass = encoder.beginComputePass();
    for (const plan of [second, first]) plan.record(pass);
    pass.end();
  });
  assert.deepEqual(created, []);
  assert.deepEqual([...(await kit.read(a)), ...(await kit.read(b))], [1, 3, 6, 10, 2, 4]);
});

test("a destroyed Upsweep or plan says so, and leaves the operands and the encoder alone", async () => {
  const kit = await kitOf("portable");
  const [gpu, input] = [await Upsweep.create(kit.device), kit.buffer(words(1, 2))];
  const [plan, encoder] = [await gpu.scan({ type: "u32", input }), kit.device.createCommandEncoder()];
  const pending = gpu.scan({ type: "u32", input });
  gpu.destroy();
  gpu.destroy();
  await refused(pending, undefined, /destroyed/);
  await refused(gpu.sortArray(words(1)), undefined, /destroyed: create another/);
  assert.throws(() => plan.record(encoder), { name: "UpsweepError", message: /destroyed/ });
  kit.device.queue.submit([encoder.finish()]);
  assert.deepEqual(await kit.read(input), words(1, 2));
});

for (const [what, spoil, path, warning] of [
  [
    "subgroups that do not compile",
    (code) => code.replace("enable subgroups", "enable no_such"),
    "portable",
    /failed its probe/,
  ],
  [
    "subgroups that misbehave",
    (code) => code.replaceAll("subgroupBallot(", "~subgroupBallot("),
    "portable",
    /ballot is wrong/,
  ],
  [
    "tuned kernels that do not compile",
    (code, label) => (label === "ups_probe_subgroups" ? code : code.replace("enable subgroups", "?")),
    "tuned",
    /did not build/,
  ],
]) {
  test(`${what} cause a fallback to the portable path`, async (context) => {
    const { device } = await kitOf("tuned");
    const warn = context.mock.method(console, "warn", () => {});
    const createShaderModule = ({ code, label }) => device.createShaderModule({ code: spoil(code, label) });
    const gpu = await Upsweep.create(withMethods(device, { createShaderModule }));
    assert.equal(gpu.path, path);
    assert.deepEqual(await gpu.scanArray(words(3, 1, 2)), words(0, 3, 4));
    assert.equal(warn.mock.callCount(), 1);
    assert.match(warn.mock.calls[0].arguments[0], warning);
  });
}

/** Wraps `device`, so that the text `right` is replaced by `wrong` in every shader before it is compiled. */
function miscompiling(device, right, wrong) {
  const createShaderModule = ({ code }) => device.createShaderModule({ code: code.replaceAll(right, wrong) });
  return withMethods(device, { createShaderModule });
}

for (const path of ["portable", "tuned"]) {
  test(`${path}: scatters and large histograms work where compare-exchange does not build`, async (context) => {
    const warn = context.mock.method(console, "warn", () => {});
    const gpu = await Upsweep.create(miscompiling((await kitOf(path)).device, "atomicCompareExchangeWeak", "refused"));
    assert.equal(gpu.path, path);
    assert.match(warn.mock.calls[0].arguments[0], /compare-exchange failed its probe/);

    const data = Float32Array.of(1, 2, 3);
    await gpu.run("scatterNd", {
      data: { buffer: data, shape: [3] },
      indices: { buffer: Int32Array.of(2, 0, 2), shape: [3, 1] },
      updates: { buffer: Float32Array.of(10, 20, 30), shape: [3] },
      reduction: "add",
    });
    assert.deepEqual(data, Float32Array.of(21, 2, 43));
    const counts = await gpu.histogramArray(words(70_000, 5, 70_000), 100_000);
    assert.deepEqual([counts[5], counts[70_000], counts.reduce((a, b) => a + b)], [1, 2, 3]);
    assert.equal(warn.mock.callCount(), 1);
  });
}

test("a device whose broadcasts go wrong is refused", async () => {
  const device = miscompiling(
    (await kitOf("portable")).device,
    "ups_drawn_get()[0]",
    "(ups_drawn_get()[0] + ups_thread)",
  );
  await refused(Upsweep.create(device), undefined, /miscompiles a broadcast/);
});

test("the portable path can be asked for", async () => {
  assert.equal((await Upsweep.create((await kitOf("tuned")).device, { portable: true })).path, "portable");
});
