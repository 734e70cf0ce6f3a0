// The buffers of a blueprint.

import { bytesOf } from "./arrays.js";
import { refusal } from "./errors.js";
import { COMPUTE_STAGE, COPY_DST, COPY_SRC, MAP_READ, READ_MODE, STORAGE } from "./flags.js";
import type { Blueprint, Given, Own } from "./planner.js";
import { scoped } from "./scoped.js";

/** The bytes that a run has left for each typed array that it writes. */
export type Results = Map<ArrayBufferView, ArrayBuffer>;

export class Buffers {
  /** Those of the blueprint, in its order. */
  readonly #all: GPUBuffer[] = [];
  readonly #own: GPUBuffer[] = [];
  readonly #device: GPUDevice;
  readonly #blueprint: Blueprint;

  constructor(device: GPUDevice, blueprint: Blueprint) {
    this.#device = device;
    this.#blueprint = blueprint;
  }

  at(index: number): GPUBuffer {
    return this.#all[index]!;
  }

  /** Makes the plan's own, and one for each typed array. The arrays are read before it returns. */
  async allocate(): Promise<void> {
    const allocations = this.#blueprint.buffers.map(async (need, index) => {
      const fill = (argument: string, own: Own): Promise<GPUBuffer> =>
        scoped(this.#device, () => (this.#all[index] = this.#create(own)), argument);
      if (!("memory" in need)) return fill("scratch", need);
      if (!ArrayBuffer.isView(need.memory)) return (this.#all[index] = need.memory);
      const size = 4 * Math.ceil(need.memory.byteLength / 4);
      return fill(need.argument, { size, usage: STORAGE | COPY_SRC, contents: need.memory });
    });
    await Promise.all(allocations);
  }

  #create({ size, usage, contents }: Own): GPUBuffer {
    const { label } = this.#blueprint;
    const buffer = this.#device.createBuffer({ label, size, usage, mappedAtCreation: contents !== undefined });
    this.#own.push(buffer);
    if (contents) {
      new Uint8Array(buffer.getMappedRange()).set(bytesOf(contents));
      buffer.unmap();
    }
    return buffer;
  }

  #given(): (Given & { buffer: GPUBuffer })[] {
    return this.#blueprint.buffers.flatMap((need, index) => ("memory" in need ? { ...need, buffer: this.at(index) } : []));
  }

  /** Rejects with the name of an operand that the device does not bind, if there is one. */
  async refuseForeign(): Promise<void> {
    const device = this.#device;
    const trials = this.#given().map(({ argument, buffer }) => {
      const bind = (): GPUBindGroup => {
        const entry = { binding: 0, visibility: COMPUTE_STAGE, buffer: { type: "storage" } } as const;
        const layout = device.createBindGroupLayout({ entries: [entry] });
        return device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer, size: 4 } }] });
      };
      return scoped(device, bind).catch((cause: unknown) => {
        throw refusal(argument, "has an invalid buffer, or another device's: create it on this device", cause);
      });
    });
    await Promise.all(trials);
  }

  /** Submits what `record` records, and then fills the typed arrays that it writes, unless `check` throws. */
  async roundTrip(record: (encoder: GPUCommandEncoder) => void, check: (results: Results) => void): Promise<void> {
    const device = this.#device;
    const submit = (): { array: ArrayBufferView; staging: GPUBuffer }[] => {
      const encoder = device.createCommandEncoder();
      record(encoder);
      const reads = this.#given().flatMap(({ memory, isWritten, buffer }) => {
        if (!isWritten || !ArrayBuffer.isView(memory)) return [];
        const staging = this.#create({ size: buffer.size, usage: MAP_READ | COPY_DST, contents: undefined });
        encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
        return { array: memory, staging };
      });
      device.queue.submit([encoder.finish()]);
      return reads;
    };
    const reads = await scoped(device, submit);
    await scoped(device, () => Promise.all(reads.map(({ staging }) => staging.mapAsync(READ_MODE))));
    const results: Results = new Map(reads.map(({ array, staging }) => [array, staging.getMappedRange()]));
    check(results);
    for (const [array, bytes] of results) bytesOf(array).set(new Uint8Array(bytes, 0, array.byteLength));
  }

  /** Frees those that it made. */
  destroy(): void {
    for (const buffer of this.#own.splice(0)) buffer.destroy();
  }
}
