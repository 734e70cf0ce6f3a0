// The types by which callers name their data: slices of buffers, and counts.

import type { ArrayType } from "./operations.js";

/** A part of a buffer. Without `length` or `size`, the part runs to the end of the buffer. */
export interface Part<Memory = GPUBuffer> {
  /** A `GPUBuffer` with `STORAGE` usage, or in `run` also a typed array. */
  buffer: Memory;
  /** Where the part starts, in bytes. It may be any multiple of 4, and the default is 0. */
  offset?: number;
  /** The length of the part, in elements. */
  length?: number;
  /** The size of the part in bytes, as an alternative to `length`. */
  size?: number;
  /**
   * The type of the elements, which makes the part an array. An operation then needs no `type` of its own, and refuses
   * an array of the wrong one.
   */
  type?: ArrayType | undefined;
  /**
   * The place of a `u32` that holds the number of the array's live elements. An operation reads only those, and sets
   * the counts of its outputs.
   */
  count?: Memory | { buffer: Memory; offset?: number } | undefined;
}

/** What an array from `Upsweep.temporary` has in place of a buffer. */
export interface Temporary {
  readonly isTemporary: true;
  readonly size: number;
}

/** An array of elements for an operation to read or write: a whole buffer, or a part of one. */
export type Slice<Memory = GPUBuffer> = Memory | Part<Memory>;

/** A dense row-major tensor in a buffer. */
export interface Tensor<Memory = GPUBuffer> extends Part<Memory> {
  /** The length of each axis, the outermost first. */
  shape: readonly number[];
}

/**
 * How many elements of a slice are in use. It is a number, or the place of a `u32` in a buffer, which the GPU reads
 * on each run. A count is clamped to the length of the slice, and zero is valid.
 *
 * `{ of: array }` is the number of an array's live elements. `{ rows: count }` counts whole rows instead of elements,
 * for an operation with `rows` or an `axis`.
 */
export type Count<Memory = GPUBuffer> = Amount<Memory> | { rows: Amount<Memory> };

type Amount<Memory> = number | Memory | { buffer: Memory; offset?: number } | { of: Part<Memory> };

/**
 * A typed array of numbers, whose class gives the type of its elements. A `Uint16Array` can also hold `"f16"` or
 * `"bf16"`, if the option `type` says so.
 */
export type NumberArray = ArrayBufferView & { readonly length: number; readonly BYTES_PER_ELEMENT: number };

/** A new array of the class of `A`. Its buffer is never a shared one, so WebGPU's methods accept it. */
export type Fresh<A> = A & (A extends { slice(): infer Copy } ? Copy : unknown);
