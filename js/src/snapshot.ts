// Copies a call's options while the code of its operation downloads. A call reads its options and its typed arrays at
// once, so the caller may change them as soon as it returns, and the first call must be no different.

import { bytesOf } from "./arrays.js";

/** The caller's typed array behind each copy. */
const originals = new WeakMap<ArrayBufferView, ArrayBufferView>();

/** The caller's array that `view` is a copy of, or else `view` itself. Results go there. */
export const originalOf = (view: ArrayBufferView): ArrayBufferView => originals.get(view) ?? view;

/** Copies the plain objects, lists and typed arrays in `value`. What occurs twice is copied once. */
export function snapshot<T>(value: T, copies = new Map<unknown, unknown>()): T {
  if (copies.has(value)) return copies.get(value) as T;
  if (ArrayBuffer.isView(value) && !originals.has(value)) {
    const Class: new (bytes: ArrayBuffer) => T & ArrayBufferView = Reflect.get(
      globalThis,
      Reflect.get(value, Symbol.toStringTag) as string,
    );
    const copy = new Class(bytesOf(value).slice().buffer);
    originals.set(copy, value);
    copies.set(value, copy);
    return copy;
  }
  if (!Array.isArray(value) && !isPlain(value)) return value;
  const copy = (Array.isArray(value) ? [] : {}) as Record<string, unknown>;
  copies.set(value, copy);
  for (const [name, inner] of Object.entries(value as object)) copy[name] = snapshot(inner, copies);
  return copy as T;
}

/** Whether `value` is an object literal. A stand-in for a `GPUBuffer` may be one too, but has to keep its identity. */
function isPlain(value: unknown): boolean {
  return Object(value) === value && Object.getPrototypeOf(value) === Object.prototype && !Object(value).mapAsync;
}
