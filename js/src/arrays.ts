// What the typed-array helpers need to know of typed arrays.

import { refusal, shown } from "./errors.js";
import type { NumberArray } from "./operands.js";

/** A typed array as code that reads its elements sees it. */
export type Elements = NumberArray & ArrayLike<number | bigint>;

export const bytesOf = (view: ArrayBufferView): Uint8Array => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/** The name of a typed array's built-in class, which a subclass or another realm does not change. */
export function maybeClassOf(value: unknown): string | undefined {
  const name: string = Object(value)[Symbol.toStringTag];
  return ArrayBuffer.isView(value) && name !== "DataView" ? name : undefined;
}

/** Like `maybeClassOf`, but it refuses an `argument` that is no typed array. */
export function classOf(argument: string, array: unknown): string {
  const name = maybeClassOf(array);
  if (!name) throw refusal(argument, `is ${shown(array)}, and no typed array: make it one, such as a Float32Array`);
  return name;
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
