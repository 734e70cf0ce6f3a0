// What the typed-array helpers need to know of their arguments.

import { refusal } from "./errors.js";
import type { NumberArray } from "./operands.js";

const TYPES: Record<string, string> = {
  Uint8Array: "u8",
  Uint8ClampedArray: "u8",
  Int8Array: "i8",
  Uint16Array: "u16",
  Int16Array: "i16",
  Uint32Array: "u32",
  Int32Array: "i32",
  BigUint64Array: "u64",
  BigInt64Array: "i64",
  Float16Array: "f16",
  Float32Array: "f32",
  Float64Array: "f64",
};

/** The name of its built-in class, which a subclass or another realm does not change. */
function classOf(argument: string, array: unknown): string {
  const name: string = Object(array)[Symbol.toStringTag];
  if (!ArrayBuffer.isView(array) || !(name in TYPES)) {
    throw refusal(argument, "is no typed array: make it one, such as a Float32Array");
  }
  return name;
}

/** `options`, with the `type` of the array unless they have one. */
export function typed(argument: string, array: NumberArray, options: object = {}): object {
  const type = TYPES[classOf(argument, array)];
  return { ...options, type: Object(options).type ?? type };
}

/** An array of the class of `array`: a copy, or else `length` zeros. */
export function like<A extends NumberArray>(argument: string, array: A, length?: number): A {
  const Class: new (source: unknown) => A = Reflect.get(globalThis, classOf(argument, array));
  return new Class(length ?? array);
}

/** `count` as the length of an array. If it is none, the planner says so, and until then 0 will do. */
export function room(count: unknown, most: number): number {
  return Number.isInteger(count) ? Math.min(Math.max(count as number, 0), most) : 0;
}
