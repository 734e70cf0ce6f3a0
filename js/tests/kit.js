// The test helpers that work in every runtime: Node, Deno and browsers.

import { requirements, Upsweep } from "upsweep";

/** The byte that fills outputs, scratch and guards before a run. */
const GARBAGE = 0xa5;
// The guard bytes on each side of an operand, and so its offset: a multiple of 4 that is no device's binding
// alignment.
const GUARD = 12;
const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [0x1, 0x4, 0x8, 0x80];

export const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/** An array for an output, filled with garbage. */
export function blank(Class, length) {
  const array = new Class(length);
  bytesOf(array).fill(GARBAGE);
  return array;
}

/** Pseudo-random words, which are the same on every run. */
export function randomWords(length, seed = 1) {
  return Uint32Array.from({ length }, (_, index) => {
    const mixed = Math.imul((index + 1) ^ (seed << 24), 0x9e3779b1);
    return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) ^ (mixed >>> 13);
  });
}

export function expect(condition, message) {
  if (!condition) throw new Error(message);
}

export function expectSame(name, actual, expected, same = Object.is) {
  expect(actual.length === expected.length, `${name} has ${actual.length} elements, not ${expected.length}`);
  const at = actual.findIndex((value, index) => !same(value, expected[index], index));
  expect(at < 0, `${name}[${at}] is ${actual[at]}, not ${expected[at]}`);
}

/** A device with an `Upsweep` on one path, as `kit.gpu`. Any uncaptured error on the device fails the next `read`. */
export class Kit {
  /** Opens a device for `path`. `entry` is `navigator.gpu`, or its equivalent in Node. */
  static async open(entry, path) {
    const adapter = await entry.requestAdapter();
    expect(adapter, "there is no adapter");
    const device = await adapter.requestDevice(path === "tuned" ? requirements(adapter) : {});
    const kit = Object.assign(new Kit(), { entry, adapter, device, errors: [] });
    device.addEventListener("uncapturederror", (event) => kit.errors.push(event.error.message));
    kit.gpu = await Upsweep.create(device);
    expect(kit.gpu.path === path, `the device does not take the ${path} path`);
    return kit;
  }

  buffer(contents, usage = 0) {
    const size = 4 * Math.ceil(contents.byteLength / 4);
    const buffer = this.device.createBuffer({
      size,
      usage: STORAGE | COPY_SRC | COPY_DST | usage,
      mappedAtCreation: true,
    });
    new Uint8Array(buffer.getMappedRange()).set(bytesOf(contents));
    buffer.unmap();
    return buffer;
  }

  async read(buffer, Class = Uint32Array) {
    const staging = this.device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
    this.submit((encoder) => encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size));
    await staging.mapAsync(MAP_READ);
    const contents = new Class(staging.getMappedRange().slice(0));
    staging.destroy();
    expect(this.errors.length === 0, this.errors.splice(0).join("\n"));
    return contents;
  }

  submit(record) {
    const encoder = this.device.createCommandEncoder();
    record(encoder);
    this.device.queue.submit([encoder.finish()]);
  }

  /**
   * Plans and runs `operation`, and checks every operand afterwards.
   *
   * Each typed array in `options` is uploaded between guard bytes, and the scratch holds garbage. After the run, an
   * operand must equal the array of the same name in `expected`, or pass the function there. An operand that
   * `expected` does not list must be unchanged, and so must all guards.
   */
  async check(operation, options, expected) {
    const operands = [];
    const placed = Object.entries(options).map(([name, value]) => {
      const array = ArrayBuffer.isView(value) ? value : value?.buffer;
      if (!ArrayBuffer.isView(array)) return [name, value];
      const guarded = blank(Uint8Array, 2 * GUARD + 4 * Math.ceil(array.byteLength / 4));
      guarded.set(bytesOf(array), GUARD);
      const buffer = this.buffer(guarded);
      operands.push({ name, array, buffer });
      const extent = value !== array && "length" in value ? {} : { size: array.byteLength };
      return [name, { ...(value === array ? {} : value), ...extent, buffer, offset: GUARD }];
    });
    const all = Object.fromEntries(placed);
    await this.gpu.load(operation);
    const scratch = this.buffer(blank(Uint8Array, this.gpu.scratchSize(operation, all) + 4));
    const plan = await this.gpu[operation]({ ...all, scratch: { buffer: scratch, offset: 4 } });
    this.submit((encoder) => plan.record(encoder));
    const results = await Promise.all(operands.map(({ buffer }) => this.read(buffer, Uint8Array)));
    for (const resource of [plan, scratch, ...operands.map(({ buffer }) => buffer)]) resource.destroy();
    operands.forEach(({ name, array }, index) => {
      const [bytes, end] = [results[index], GUARD + array.byteLength];
      const guards = [...bytes.subarray(0, GUARD), ...bytes.subarray(end)];
      expect(
        guards.every((byte) => byte === GARBAGE),
        `a guard of ${name} was overwritten`,
      );
      const actual = new array.constructor(bytes.buffer.slice(GUARD, end));
      if (typeof expected[name] === "function") expected[name](actual);
      else expectSame(name, actual, expected[name] ?? array);
    });
    expect(
      Object.keys(expected).every((name) => operands.some((it) => it.name === name)),
      "`expected` has a name that is not an operand",
    );
  }
}
