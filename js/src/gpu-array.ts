// Arrays on the GPU. An array is an ordinary operand, `{ buffer, length }`, that also has a `type` and perhaps a
// `count`. So the planner needs nothing from this file, which only allocates arrays and writes to them.

import { bytesOf } from "./arrays.js";
import { layoutOf, lengthAs } from "./element-types.js";
import { withErrorScopes } from "./error-scopes.js";
import { describe, refusal } from "./errors.js";
import { ARRAY_USAGE } from "./flags.js";
import type { NumberArray, Temporary } from "./operands.js";
import type { ArrayType } from "./operations.js";

/**
 * Elements of the type `T` in a buffer. An operation takes its `type` from an array, and follows its count.
 *
 * To make a variant, spread it: `{ ...array, type: "u32" }` has another type, `{ ...array, count }` another count and
 * `{ ...array, shape }` is a tensor.
 */
export interface GpuArray<T extends ArrayType = ArrayType> {
  /** The buffer. It can serve as storage, a uniform, vertices, indices or indirect arguments, and in copies. */
  readonly buffer: GPUBuffer;
  readonly type: T;
  /** The number of elements that the array has room for, whether or not they are live. */
  readonly length: number;
  /** A buffer with the `u32` number of live elements, if the array was made by `withCapacity`. */
  readonly count: GPUBuffer | undefined;
  /**
   * Replaces the live elements by `data` before the queue's next submit. An array with a count takes any number of
   * elements that fit, and one without takes exactly `length`.
   */
  write(data: NumberArray): void;
  /** Destroys the array's buffers. */
  destroy(): void;
}

class OwnArray<T extends ArrayType> implements GpuArray<T> {
  readonly #queue: GPUQueue;

  constructor(
    queue: GPUQueue,
    readonly buffer: GPUBuffer,
    readonly type: T,
    readonly length: number,
    readonly count: GPUBuffer | undefined,
  ) {
    this.#queue = queue;
  }

  write(data: NumberArray): void {
    const given = lengthAs(this.type, data);
    if (given > this.length || (given < this.length && !this.count)) {
      throw refusal("data", `has ${given} elements: give ${this.count ? "at most " : ""}the array's ${this.length}`);
    }
    if (this.count) this.#queue.writeBuffer(this.count, 0, Uint32Array.of(given));
    // The queue copies whole words.
    const [bytes, whole] = [bytesOf(data) as Uint8Array<ArrayBuffer>, data.byteLength - (data.byteLength % 4)];
    if (whole > 0) this.#queue.writeBuffer(this.buffer, 0, bytes.subarray(0, whole));
    const last = Uint8Array.from({ length: 4 }, (_, index) => bytes[whole + index] ?? 0);
    if (whole < bytes.length) this.#queue.writeBuffer(this.buffer, whole, last);
  }

  destroy(): void {
    this.buffer.destroy();
    this.count?.destroy();
  }
}

/** The bytes of `length` elements of `type`. Throws if either is wrong. */
function sizeOf(type: ArrayType, length: number): number {
  const { size } = layoutOf("type", type);
  if (Number.isSafeInteger(length) && length >= 0) return size * length;
  throw refusal("length", `is ${describe(length)}: make it a whole number that is not negative`);
}

/** Allocates an array that holds `data` or else zeros. If it `hasCount`, its count starts at zero. */
export async function allocate<T extends ArrayType>(
  device: GPUDevice,
  type: T,
  length: number,
  { hasCount, data }: { hasCount?: boolean; data?: NumberArray },
): Promise<GpuArray<T>> {
  const [argument, size] = [data ? "data" : "length", Math.max(4 * Math.ceil(sizeOf(type, length) / 4), 4)];
  const { maxBufferSize } = device.limits;
  if (size > maxBufferSize) {
    throw refusal(
      argument,
      `needs a \`maxBufferSize\` of ${size}, but the device has ${maxBufferSize}: raise that limit`,
    );
  }
  const create = (bytes: number): GPUBuffer =>
    device.createBuffer({ label: "upsweep array", size: bytes, usage: ARRAY_USAGE });
  let array: GpuArray<T> | undefined;
  const make = (): GpuArray<T> => {
    array = new OwnArray(device.queue, create(size), type, length, hasCount ? create(4) : undefined);
    if (data) array.write(data);
    return array;
  };
  return withErrorScopes(device, make, argument).catch((fault: unknown) => {
    array?.destroy();
    throw fault;
  });
}

/** The stand-in for the buffer of a temporary array. It is a class so that a snapshot keeps its identity. */
class TemporaryMemory implements Temporary {
  readonly isTemporary = true;
  constructor(readonly size: number) {}
}

/** An array without memory, which a sequence places, or which stands for a real one in a warm-up. */
export interface TemporaryArray<T extends ArrayType = ArrayType> {
  readonly buffer: Temporary;
  readonly type: T;
  readonly length: number;
}

export function temporary<T extends ArrayType>(type: T, length: number): TemporaryArray<T> {
  return { buffer: new TemporaryMemory(sizeOf(type, length)), type, length };
}
