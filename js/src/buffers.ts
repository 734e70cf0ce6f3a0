// Creates the buffers that a blueprint asks for, uploads typed arrays into them, and reads results back.

import { bytesOf } from "./arrays.js";
import { refusal } from "./errors.js";
import { COMPUTE_STAGE, COPY_DST, COPY_SRC, MAP_READ, READ_MODE, STORAGE } from "./flags.js";
import type { Blueprint, CallerBuffer, OwnBuffer } from "./planner.js";
import { originalOf } from "./snapshot.js";
import { withErrorScopes } from "./error-scopes.js";

/** The bytes that were read back for each typed array that the operation writes. */
export type Results = Map<ArrayBufferView, ArrayBuffer>;

/** The buffers of one plan. */
export class Buffers {
  /** A `GPUBuffer` for each entry of `Blueprint.buffers`, in the same order. */
  readonly #all: GPUBuffer[] = [];
  /** The buffers that were created here, and so have to be destroyed here. */
  readonly #own: GPUBuffer[] = [];
  readonly #device: GPUDevice;
  readonly #blueprint: Blueprint;

  constructor(device: GPUDevice, blueprint: Blueprint) {
    this.#device = device;
    this.#blueprint = blueprint;
  }

  /** The `GPUBuffer` for the entry `index` of `Blueprint.buffers`. */
  at(index: number): GPUBuffer {
    return this.#all[index]!;
  }

  /**
   * Creates the plan's own buffers, and a buffer for each typed array. The arrays are copied before the first
   * `await`, so the caller may change them as soon as its call returns.
   */
  async allocate(): Promise<void> {
    const allocations = this.#blueprint.buffers.map(async (need, index) => {
      const fill = (argument: string, own: OwnBuffer): Promise<GPUBuffer> =>
        withErrorScopes(this.#device, () => (this.#all[index] = this.#create(own)), argument);
      if (!("memory" in need)) return fill("scratch", need);
      if (!ArrayBuffer.isView(need.memory)) return (this.#all[index] = need.memory);
      const size = 4 * Math.ceil(need.memory.byteLength / 4);
      return fill(need.argument, { size, usage: STORAGE | COPY_SRC, contents: need.memory });
    });
    await Promise.all(allocations);
  }

  #create({ size, usage, contents }: OwnBuffer): GPUBuffer {
    const { label } = this.#blueprint;
    const buffer = this.#device.createBuffer({ label, size, usage, mappedAtCreation: contents !== undefined });
    this.#own.push(buffer);
    if (contents) {
      new Uint8Array(buffer.getMappedRange()).set(bytesOf(contents));
      buffer.unmap();
    }
    return buffer;
  }

  /** The caller's operands, each with the `GPUBuffer` that holds it. */
  #operands(): (CallerBuffer & { buffer: GPUBuffer })[] {
    return this.#blueprint.buffers.flatMap((need, index) =>
      "memory" in need ? { ...need, buffer: this.at(index) } : [],
    );
  }

  /**
   * Rejects with the name of an operand whose buffer is invalid or belongs to another device, if there is one. WebGPU
   * offers no way to ask, so this tries to bind each operand alone.
   */
  async refuseUnbindableOperand(): Promise<void> {
    const device = this.#device;
    const trials = this.#operands().map(({ argument, buffer }) => {
      const bind = (): GPUBindGroup => {
        const entry = { binding: 0, visibility: COMPUTE_STAGE, buffer: { type: "storage" } } as const;
        const layout = device.createBindGroupLayout({ entries: [entry] });
        return device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer, size: 4 } }] });
      };
      return withErrorScopes(device, bind).catch((cause: unknown) => {
        throw refusal(argument, "has a buffer that is invalid or another device's: create it on this device", cause);
      });
    });
    await Promise.all(trials);
  }

  /**
   * Submits the commands that `record` records, and reads the results back. Unless `check` throws on them, it then
   * copies them into the typed arrays that the operation writes.
   */
  async roundTrip(record: (encoder: GPUCommandEncoder) => void, check: (results: Results) => void): Promise<void> {
    const device = this.#device;
    const submit = (): { array: ArrayBufferView; staging: GPUBuffer }[] => {
      const encoder = device.createCommandEncoder();
      record(encoder);
      const reads = this.#operands().flatMap(({ memory, isWritten, buffer }) => {
        if (!isWritten || !ArrayBuffer.isView(memory)) return [];
        const staging = this.#create({ size: buffer.size, usage: MAP_READ | COPY_DST, contents: undefined });
        encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
        return { array: originalOf(memory), staging };
      });
      device.queue.submit([encoder.finish()]);
      return reads;
    };
    const reads = await withErrorScopes(device, submit);
    await withErrorScopes(device, () => Promise.all(reads.map(({ staging }) => staging.mapAsync(READ_MODE))));
    const results: Results = new Map(reads.map(({ array, staging }) => [array, staging.getMappedRange()]));
    check(results);
    for (const [array, bytes] of results) bytesOf(array).set(new Uint8Array(bytes, 0, array.byteLength));
  }

  /** Destroys the buffers that were created here. The caller's own buffers are left alone. */
  destroy(): void {
    for (const buffer of this.#own.splice(0)) buffer.destroy();
  }
}
