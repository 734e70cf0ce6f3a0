// Small functions on typed arrays, for the helpers such as `sortArray` that take and return them.

import { describe, refusal } from "./errors.js";
import type { NumberArray } from "./operands.js";

/** A typed array whose elements can be read by index. */
export type Elements = NumberArray & ArrayLike<number | bigint>;

/** A view of the bytes that `view` covers, without a copy. */
export const bytesOf = (view: ArrayBufferView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/**
 * The name of a typed array's built-in class, or `undefined` for any other value. Unlike `constructor.name` and
 * `instanceof`, this also works for subclasses, such as Node's `Buffer`, and for arrays from another realm.
 */
export function maybeClassOf(value: unknown): string | undefined {
  const name: string = Object(value)[Symbol.toStringTag];
  return ArrayBuffer.isView(value) && name !== "DataView" ? name : undefined;
}

/** The name of the built-in class of `array`. Throws an error about `argument` if it is not a typed array. */
export function classOf(argument: string, array: unknown): string {
  const name = maybeClassOf(array);
  if (!name) throw refusal(argument, `is ${describe(array)}: make it a typed array, such as a Float32Array`);
  return name;
}

/** A new array of the same class as `array`. It holds `length` zeros, or without a `length` a copy of `array`. */
export function newArrayLike<A extends NumberArray>(argument: string, array: A, length?: number): A {
  const Class: new (source: unknown) => A = Reflect.get(globalThis, classOf(argument, array));
  return new Class(length ?? array);
}

/**
 * Turns a caller's `count` into a length from 0 to `most` that is safe to allocate. An invalid count is not reported
 * here, because the planner reports it afterwards under its proper name.
 */
export function safeLength(count: unknown, most: number): number {
  return Number.isInteger(count) ? Math.min(Math.max(count as number, 0), most) : 0;
}
