// Destroys the Upsweep, or loses the device, at every point at which a call waits. The call must reject with an error
// that says what happened, and leak nothing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Upsweep, UpsweepError } from "upsweep";
import { Kit } from "./kit.js";
import { entry, kitOf, operationNames, refused, withMethods } from "./node.js";

const words = (...values) => Uint32Array.from(values);

/** A call of each asynchronous method. `scan` stands for all the operations that make a plan. */
const CALLS = {
  scan: (gpu, kit) => gpu.scan({ type: "u32", input: kit.buffer(words(1, 2)) }),
  run: (gpu, kit) => gpu.run("scan", { type: "u32", input: kit.buffer(words(1, 2)) }),
  shader: (gpu) => gpu.shader({ threads: 64, collectives: [], kernel: "fn nothing() {}" }),
  warmUp: (gpu) => gpu.warmUp("scan", { input: gpu.temporary("u32", 2) }),
  upload: (gpu) => gpu.upload(words(1)),
  zeros: (gpu) => gpu.zeros("u32", 1),
  withCapacity: (gpu) => gpu.withCapacity("u32", 1),
  read: (gpu, kit) => gpu.read(kit.buffer(words(1, 2)), "u32"),
  sortArray: (gpu) => gpu.sortArray(words(2, 1)),
  argsortArray: (gpu) => gpu.argsortArray(words(2, 1)),
  scanArray: (gpu) => gpu.scanArray(words(2, 1), { initial: 1 }),
  reduceArray: (gpu) => gpu.reduceArray(words(2, 1), { initial: 1 }),
  selectArray: (gpu) => gpu.selectArray(words(2, 1), words(0, 1)),
  topKArray: (gpu) => gpu.topKArray(words(2, 1), 1),
  histogramArray: (gpu) => gpu.histogramArray(words(2, 1), 2),
};

/**
 * Wraps `device` as `state.device`, on which `interrupt` runs just after `state.moment` more error scopes have been
 * popped. Every step of a call pops some, so raising `moment` visits each point at which the call waits. `state.live`
 * holds the buffers that have not been destroyed.
 */
function interruptedAt(device, interrupt) {
  const state = { moment: Infinity, hasHappened: false, live: new Set() };
  state.device = withMethods(device, {
    popErrorScope() {
      if (state.moment-- === 0) {
        state.hasHappened = true;
        queueMicrotask(interrupt);
      }
      return device.popErrorScope();
    },
    createBuffer(descriptor) {
      const buffer = device.createBuffer(descriptor);
      const destroy = buffer.destroy.bind(buffer);
      state.live.add(buffer);
      return Object.defineProperty(buffer, "destroy", { value: () => state.live.delete(buffer) && destroy() });
    },
  });
  return state;
}

/** The number of error scopes that one step of a call pops together. */
const SCOPES = 3;

test("the table has every asynchronous method", async () => {
  const operations = await operationNames((await kitOf("portable")).gpu);
  const synchronous = [
    "constructor",
    "path",
    "destroy",
    "scratchSize",
    "temporary",
    // These two do not wait for the device.
    "load",
    "bvhWalks",
    "bvhReportSize",
    "bvhReport",
    "workgroupIndexWgsl",
  ];
  const others = Object.getOwnPropertyNames(Upsweep.prototype).filter(
    (name) => !operations.has(name) && !synchronous.includes(name),
  );
  assert.deepEqual(new Set(Object.keys(CALLS)), new Set(["scan", ...others]));
});

for (const [name, call] of Object.entries(CALLS)) {
  test(`\`destroy\` during \`${name}\` rejects it, frees its buffers and leaves no error on the device`, async () => {
    const kit = await kitOf("portable");
    for (let moment = 0; ; moment += SCOPES) {
      const state = interruptedAt(kit.device, () => gpu.destroy());
      const gpu = await Upsweep.create(state.device);
      state.moment = moment;
      const error = await call(gpu, kit).then(
        () => undefined,
        (it) => it,
      );
      if (!state.hasHappened) return assert.ok(moment > 0 && !error, error?.stack);
      assert.ok(error instanceof UpsweepError && /is destroyed/.test(error.message), `at ${moment}: ${error}`);
      // A helper may have started two runs, and rejects as soon as the first does, so wait for the other to free its
      // buffers. `read` also reports uncaptured errors.
      const deadline = Date.now() + 60_000;
      do await kit.read(kit.buffer(words(0)));
      while (state.live.size > 0 && Date.now() < deadline);
      assert.equal(state.live.size, 0);
    }
  });

  test(`\`${name}\` says so when the device is lost during it`, async () => {
    for (let moment = 0; ; moment += SCOPES) {
      const kit = await Kit.open(entry, "portable");
      const state = interruptedAt(kit.device, () => kit.device.destroy());
      const gpu = await Upsweep.create(state.device);
      state.moment = moment;
      const error = await call(gpu, kit).then(
        () => undefined,
        (it) => it,
      );
      kit.device.destroy();
      if (!state.hasHappened) return assert.ok(moment > 0 && !error, error?.stack);
      assert.ok(error instanceof UpsweepError && /device is lost/.test(error.message), `at ${moment}: ${error}`);
    }
  });
}

for (const path of ["portable", "tuned"]) {
  test(`every call on a lost ${path} device says so, and none blames subgroups`, async (context) => {
    const warn = context.mock.method(console, "warn", () => {});
    const kit = await Kit.open(entry, path);
    const [operations, input] = [await operationNames(kit.gpu), kit.buffer(words(1, 2))];
    kit.device.destroy();
    const calls = [
      ...Object.values(CALLS).map((call) => call(kit.gpu, { buffer: () => input })),
      ...Array.from(operations, (name) => kit.gpu[name]({})),
      Upsweep.create(kit.device),
      Upsweep.create(withMethods(kit.device, {}), { portable: true }),
    ];
    await Promise.all(calls.map((call) => refused(call, undefined, /the device is lost/)));
    assert.throws(() => kit.gpu.scratchSize("scan", { type: "u32", input }), { message: /the device is lost/ });
    assert.equal(warn.mock.callCount(), 0);
  });
}

test("`create` says so when the device is lost during its probe", async (context) => {
  const warn = context.mock.method(console, "warn", () => {});
  for (let moment = 0; ; moment += SCOPES) {
    const { device } = await Kit.open(entry, "tuned");
    const state = Object.assign(
      interruptedAt(device, () => device.destroy()),
      { moment },
    );
    const error = await Upsweep.create(state.device).then(
      () => undefined,
      (it) => it,
    );
    device.destroy();
    if (!state.hasHappened) break;
    assert.match(String(error), /the device is lost/, `at ${moment}`);
  }
  assert.equal(warn.mock.callCount(), 0);
});
