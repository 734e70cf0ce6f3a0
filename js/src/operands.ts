// How callers name their data.

/** The types with built-in operators. None needs a feature of the device. The 16-bit ones lie two to a word. */
export type NumberType = "u32" | "i32" | "f32" | "u64" | "i64" | "f64" | "f16" | "bf16";

/** The types that can be sorted. Floats order as numbers, unless `totalOrder` is set. */
export type SortKeyType = NumberType | "u16" | "i16";

/** A number, or any other element by its size, which is a multiple of 4. */
export type ElementType = NumberType | { bytes: number };

/** Part of a buffer with `STORAGE` usage. */
export interface Part<Memory = GPUBuffer> {
  buffer: Memory;
  /** In bytes: any multiple of 4. */
  offset?: number;
  /** In elements. Without it or `size`, the part runs to the end of the buffer. */
  length?: number;
  /** In bytes, in place of `length`. */
  size?: number;
}

/** A run of elements: a whole buffer, or a part of one. */
export type Slice<Memory = GPUBuffer> = Memory | Part<Memory>;

/** A dense row-major tensor. */
export interface Tensor<Memory = GPUBuffer> extends Part<Memory> {
  shape: readonly number[];
}

/** A number, or a `u32` that is read on each run. It is clamped to the slice, and zero is valid. */
export type Count<Memory = GPUBuffer> = number | Memory | { buffer: Memory; offset?: number };

/** A typed array of numbers, whose class gives their type. A `Uint16Array` can stand for `"f16"` or `"bf16"`, by the option `type`. */
export type NumberArray = ArrayBufferView & { readonly length: number; readonly BYTES_PER_ELEMENT: number };
