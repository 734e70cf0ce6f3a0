// Implements `scanArray` and `reduceArray`.
//
// Integer arithmetic wraps on the GPU but not in JavaScript. So that these helpers never differ silently from a plain
// loop, a sum of integers is computed exactly, and a scan or a product that has wrapped is rejected. The GPU does
// not add integers of 8 or 16 bits, so those are widened first.

import { bytesOf, classOf, maybeClassOf, newArrayLike, type Elements } from "./arrays.js";
import { typeOf } from "./element-types.js";
import type { Engine } from "./engine.js";
import { describe, refusal } from "./errors.js";
import type { HelperOptions } from "./helper-options.js";

type ScanOptions = HelperOptions<"scan">;
type ReduceOptions = HelperOptions<"reduce">;

/**
 * The most bytes that `exactSum` gives one histogram, whose input must fit one binding. Every device binds this many.
 */
const PART_SIZE = 2 ** 27;

export async function scanArray<A extends Elements>(engine: Engine, input: A, options: ScanOptions): Promise<A> {
  const prefixes = newArrayLike("input", input);
  const scanned = scanInPlace(engine, prefixes, options);
  if (!canWrap(input, options)) return scanned.then(() => prefixes);
  // The caller may change `input` while the GPU works.
  const original = newArrayLike("input", input);
  const [, start] = await Promise.all([scanned, startOf(engine, input, options)]);
  refuseWrapped(original, prefixes, start, options);
  return prefixes;
}

/** Runs the `scan` operation as it is, in the GPU's arithmetic. */
async function scanInPlace(engine: Engine, input: Elements, options: ScanOptions): Promise<void> {
  if (!isNarrow(input, options)) return engine.run("scan", { ...options, input });
  const wide = widened(input, options);
  await engine.run("scan", wide);
  (input as Int32Array).set(wide.input);
}

/** Whether `input` holds integers of 8 or 16 bits, and not the 16-bit floats that `type` can name. */
function isNarrow(input: Elements, { type }: ScanOptions): boolean {
  const isInteger = !classOf("input", input).startsWith("Float");
  return isInteger && input.BYTES_PER_ELEMENT < 4 && (type === undefined || type === typeOf("input", input));
}

/** The options for a 32-bit copy of the narrow `input`. A minimum or a maximum starts from the narrow class's limit. */
function widened(input: Elements, options: ScanOptions): ScanOptions & { input: Int32Array | Uint32Array } {
  const [className, bits] = [classOf("input", input), 8 * input.BYTES_PER_ELEMENT];
  const low = className.startsWith("Int") ? -(2 ** (bits - 1)) : 0;
  const high = low + 2 ** bits - 1;
  const { operator, initial: given = operator === "min" ? high : operator === "max" ? low : undefined } = options;
  const isOneElement = maybeClassOf(given) === className && (given as Elements).length === 1;
  const initial = isOneElement ? (given as Elements)[0] : given;
  if (initial !== undefined && !(typeof initial === "number" && low <= initial && initial <= high)) {
    throw refusal("initial", `is ${describe(given)}: make it a number that the ${className} can hold`);
  }
  const Wide = low < 0 ? Int32Array : Uint32Array;
  return { ...options, type: undefined, initial, input: new Wide(input as Int32Array) };
}

export async function reduceArray(engine: Engine, input: Elements, options: ReduceOptions): Promise<number | bigint> {
  if (!canWrap(input, options)) return wrappingTotal(engine, input, options);
  if (options.operator !== "product") return exactSum(engine, input, options);
  // With a factor of zero the product is right, however often it has wrapped on the way.
  if (input.length === 0 || (input as Int32Array).some((factor) => !factor))
    return wrappingTotal(engine, input, options);
  // Only the partial products show whether it has wrapped, and the scan checks those.
  const products = await scanArray(engine, input, { ...options, inclusive: true });
  return products[products.length - 1]!;
}

/**
 * Whether the call is a built-in sum or product of integers. An operator in WGSL is left to wrap, as WGSL defines.
 */
function canWrap(input: Elements, options: ScanOptions): boolean {
  const { operator = "sum" } = options;
  const isInteger =
    isNarrow(input, options) || (!classOf("input", input).startsWith("Float") && input.BYTES_PER_ELEMENT >= 4);
  return isInteger && (operator === "sum" || operator === "product");
}

/** The result of the `reduce` operation as it is, in the GPU's arithmetic. */
async function wrappingTotal(engine: Engine, input: Elements, options: ReduceOptions): Promise<number | bigint> {
  const operands = isNarrow(input, options) ? widened(input, options) : { ...options, input };
  const total = newArrayLike("input", operands.input as Elements, 1);
  await engine.run("reduce", { ...operands, total });
  return total[0]!;
}

/**
 * The value that each line starts from. `initial` can take several forms, so rather than parse it a second time, this
 * reduces an empty array with it.
 */
async function startOf(
  engine: Engine,
  input: Elements,
  { operator, initial }: ReduceOptions,
): Promise<number | bigint> {
  if (initial !== undefined) return wrappingTotal(engine, newArrayLike("input", input, 0), { operator, initial });
  const identity = operator === "product" ? 1 : 0;
  return input.BYTES_PER_ELEMENT === 8 ? BigInt(identity) : identity;
}

/** The sum of integers without wrapping: a `bigint` for 64-bit elements, and otherwise the nearest number. */
async function exactSum(engine: Engine, input: Elements, options: ReduceOptions): Promise<number | bigint> {
  const bytes = bytesOf(input);
  const [width, isSigned] = [input.BYTES_PER_ELEMENT, !classOf("input", input).includes("Uint")];
  // Even an empty input makes one part, so that a lost device is noticed.
  const parts = Array.from({ length: Math.ceil(bytes.length / PART_SIZE) || 1 }, (_, index) => {
    const part = bytes.subarray(index * PART_SIZE, (index + 1) * PART_SIZE);
    return sumByHistogram(engine, part, width, isSigned, options.label);
  });
  const [start, ...sums] = await Promise.all([startOf(engine, input, options), ...parts]);
  const sum = sums.reduce((a, b) => a + b, BigInt(start));
  return typeof start === "bigint" ? sum : Number(sum);
}

/**
 * Sums integers of `width` bytes exactly, like long addition in base 256.
 *
 * A histogram with one channel for each byte position counts how often each byte value occurs in that position. Those
 * counts cannot overflow, and need no wider copy of the input. The CPU then adds them up, each times its place value.
 */
async function sumByHistogram(
  engine: Engine,
  input: Uint8Array,
  width: number,
  isSigned: boolean,
  label?: string,
): Promise<bigint> {
  const counts = new Uint32Array(256 * width);
  await engine.run("histogram", { input, bins: 256, channels: width, counts, label });
  return counts.reduce((sum, count, bin) => {
    const [column, byte] = [bin >> 8, bin & 255];
    const digit = isSigned && column === width - 1 && byte >= 128 ? byte - 256 : byte;
    return sum + (BigInt(count * digit) << BigInt(8 * column));
  }, 0n);
}

/** Throws if a scan has wrapped: each of `prefixes` must follow from the one before it in JavaScript's arithmetic. */
function refuseWrapped(input: Elements, prefixes: Elements, start: number | bigint, options: ScanOptions): void {
  const { operator = "sum", inclusive, reverse, rows, axis } = options;
  const [, length, inner] = axis ?? [1, rows ?? input.length, 1];
  const [firstPlace, step] = reverse ? [length - 1, -inner] : [0, inner];
  for (let index = 0; index < input.length; index++) {
    const isFirst = Math.floor(index / inner) % length === firstPlace;
    if (isFirst && !inclusive) continue;
    // Both are numbers or both are bigints, which TypeScript cannot tell.
    const before = (isFirst ? start : prefixes[index - step]) as number;
    const element = input[inclusive ? index : index - step] as number;
    const exact = operator === "sum" ? before + element : before * element;
    if (exact === prefixes[index]) continue;
    const wider =
      { 4: "a BigInt64Array or a Float64Array", 8: "a Float64Array" }[input.BYTES_PER_ELEMENT] ?? "an Int32Array";
    const className = classOf("input", input);
    const complaint = `reaches a ${operator} of ${exact} at index ${index}, which overflows the ${className}`;
    throw refusal("input", `${complaint}: make it ${wider}`);
  }
}
