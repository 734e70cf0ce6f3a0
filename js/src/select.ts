// Implements `selectArray`, on top of the `select` operation.

import { maybeClassOf, newArrayLike, type Elements } from "./arrays.js";
import type { Engine } from "./engine.js";
import { describe, refusal } from "./errors.js";
import type { NumberArray } from "./operands.js";

export async function selectArray<A extends NumberArray & { slice(start: number, end: number): A }>(
  engine: Engine,
  values: A,
  by: string | NumberArray,
): Promise<A> {
  const [output, kept] = [newArrayLike("values", values, values?.length), new Uint32Array(1)];
  const criterion = typeof by === "string" ? { predicate: by } : { flags: flagsOf(by, values.length) };
  await engine.run("select", { ...criterion, values, output, kept });
  return output.slice(0, kept[0]!);
}

/** The flags in `by`, in a class that the operation takes. Throws unless there are `length` of them or more. */
function flagsOf(by: NumberArray, length: number): NumberArray {
  if (!maybeClassOf(by)) {
    throw refusal("by", `is ${describe(by)}: make it WGSL that defines \`fn predicate\`, or a typed array of flags`);
  }
  if (by.length < length)
    throw refusal("by", `has a length of ${by.length}: make it ${length}, one flag for each value`);
  if (by.BYTES_PER_ELEMENT === 1 || by.BYTES_PER_ELEMENT === 4) return by;
  return Uint8Array.from(by as Elements, (flag) => Number(flag !== 0 && flag !== 0n));
}
