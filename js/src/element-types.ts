// Relates the types of elements on the GPU to the classes of typed arrays that hold them on the CPU.

import { classOf } from "./arrays.js";
import { describe, refusal } from "./errors.js";
import type { ArrayType } from "./operations.js";

/** The class that holds each type. JavaScript has no class for the last three everywhere, so they are held as bits. */
const CLASSES = {
  u32: Uint32Array,
  i32: Int32Array,
  f32: Float32Array,
  u64: BigUint64Array,
  i64: BigInt64Array,
  f64: Float64Array,
  u16: Uint16Array,
  i16: Int16Array,
  u8: Uint8Array,
  i8: Int8Array,
  f16: Uint16Array,
  bf16: Uint16Array,
  bool: Uint8Array,
} satisfies Record<Extract<ArrayType, string>, unknown>;

type Classes = typeof CLASSES;

/** The typed array that holds elements of the type `T`. Elements of `{ bytes }` are held as their bytes. */
export type ArrayOf<T> = ReturnType<(T extends keyof Classes ? Classes[T] : Uint8ArrayConstructor)["of"]>;

/** The type of the elements of the typed array `A`. */
export type TypeOf<A> = A extends { [Symbol.toStringTag]: infer Name extends keyof Types } ? Types[Name] : ArrayType;

interface Types {
  Uint32Array: "u32";
  Int32Array: "i32";
  Float32Array: "f32";
  BigUint64Array: "u64";
  BigInt64Array: "i64";
  Float64Array: "f64";
  Uint16Array: "u16";
  Int16Array: "i16";
  Float16Array: "f16";
  Uint8Array: "u8";
  Uint8ClampedArray: "u8";
  Int8Array: "i8";
}

/** A class of typed arrays, such as `Float32Array`. */
export interface ArrayClass<A> {
  new (bytes: ArrayBuffer): A;
  readonly BYTES_PER_ELEMENT: number;
}

/** The class that holds elements of `type`, and their size in bytes. Throws about `argument` if it is no type. */
export function layoutOf(argument: string, type: unknown): { Class: ArrayClass<ArrayBufferView>; size: number } {
  const { bytes } = Object(type);
  if (Number.isInteger(bytes) && bytes > 0 && bytes % 4 === 0) return { Class: Uint8Array, size: bytes };
  if (typeof type !== "string" || !Object.hasOwn(CLASSES, type)) {
    const names = Object.keys(CLASSES).map(describe).join(", ");
    throw refusal(argument, `is ${describe(type)}: make it one of ${names}, or { bytes } with a multiple of 4`);
  }
  const Class = CLASSES[type as keyof Classes];
  return { Class, size: Class.BYTES_PER_ELEMENT };
}

/** The type of the elements of the typed array `data`. Throws about `argument` if it is none. */
export function typeOf(argument: string, data: unknown): ArrayType {
  const name = classOf(argument, data).replace("Clamped", "");
  const [type = "f16"] = Object.entries(CLASSES).find(([, Class]) => Class.name === name) ?? [];
  return type as ArrayType;
}

/** The number of elements of `type` in `data`. Throws if the GPU would misread its class, or if it ends inside one. */
export function lengthAs(type: ArrayType, data: ArrayBufferView): number {
  const { Class, size } = layoutOf("type", type);
  const own = typeOf("data", data);
  if (typeof type === "string" && own !== type && layoutOf("data", own).Class !== Class) {
    throw refusal("data", `is a ${classOf("data", data)}, but the type is "${type}": make it a ${Object(Class).name}`);
  }
  if (data.byteLength % size) throw refusal("data", `has ${data.byteLength} bytes: make that a multiple of ${size}`);
  return data.byteLength / size;
}
