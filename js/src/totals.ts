// `scanArray` and `reduceArray`. Integers wrap on the GPU but not in JavaScript, so their results are exact or refused.

import { bytesOf, classOf, like, type Elements } from "./arrays.js";
import type { Engine } from "./engine.js";
import { refusal } from "./errors.js";
import type { HelperOptions } from "./helper-options.js";

type ScanOptions = HelperOptions<"scan">;
type ReduceOptions = HelperOptions<"reduce">;

/** The bytes that one histogram takes. Its input must fit one binding, and every device binds this many. */
const PART_SIZE = 2 ** 27;

export async function scanArray<A extends Elements>(engine: Engine, input: A, options: ScanOptions): Promise<A> {
  const prefixes = like("input", input);
  const scanned = engine.run("scan", { ...options, input: prefixes });
  if (!canWrap(input, options)) return scanned.then(() => prefixes);
  // The caller may change `input` while the GPU works.
  const original = like("input", input);
  const [, start] = await Promise.all([scanned, startOf(engine, input, options)]);
  refuseWrapped(original, prefixes, start, options);
  return prefixes;
}

export async function reduceArray(engine: Engine, input: Elements, options: ReduceOptions): Promise<number | bigint> {
  if (!canWrap(input, options)) return wrappingTotal(engine, input, options);
  if (options.operator !== "product") return exactSum(engine, input, options);
  // A factor of zero makes the product right, however often it has wrapped before.
  if (input.length === 0 || (input as Int32Array).some((factor) => !factor)) return wrappingTotal(engine, input, options);
  const products = await scanArray(engine, input, { ...options, inclusive: true });
  return products[products.length - 1]!;
}

/** Whether these are sums or products of integers that the GPU takes. A caller's WGSL means what it says. */
function canWrap(input: Elements, { operator = "sum" }: ReduceOptions): boolean {
  const isInteger = !classOf("input", input).startsWith("Float") && input.BYTES_PER_ELEMENT >= 4;
  return isInteger && (operator === "sum" || operator === "product");
}

async function wrappingTotal(engine: Engine, input: Elements, options: object): Promise<number | bigint> {
  const total = like("input", input, 1);
  await engine.run("reduce", { ...options, input, total });
  return total[0]!;
}

/** The value that each line starts from. It is the total of no elements, so only the planner reads `initial`. */
async function startOf(engine: Engine, input: Elements, { operator, initial }: ReduceOptions): Promise<number | bigint> {
  if (initial !== undefined) return wrappingTotal(engine, like("input", input, 0), { operator, initial });
  const identity = operator === "product" ? 1 : 0;
  return input.BYTES_PER_ELEMENT === 8 ? BigInt(identity) : identity;
}

async function exactSum(engine: Engine, input: Elements, options: ReduceOptions): Promise<number | bigint> {
  const bytes = bytesOf(input);
  const [width, isSigned] = [input.BYTES_PER_ELEMENT, !classOf("input", input).includes("Uint")];
  // Even an empty input makes one part, so that a lost device is noticed.
  const parts = Array.from({ length: Math.ceil(bytes.length / PART_SIZE) || 1 }, (_, index) => {
    const part = bytes.subarray(index * PART_SIZE, (index + 1) * PART_SIZE);
    return longAddition(engine, part, width, isSigned, options.label);
  });
  const [start, ...sums] = await Promise.all([startOf(engine, input, options), ...parts]);
  const sum = sums.reduce((a, b) => a + b, BigInt(start));
  return typeof start === "bigint" ? sum : Number(sum);
}

/**
 * Adds integers of `width` bytes a column of digits at a time, where a digit is a byte. The GPU counts how often
 * each digit occurs in each column, which cannot overflow and needs no wider copy of the input.
 */
async function longAddition(engine: Engine, input: Uint8Array, width: number, isSigned: boolean, label?: string): Promise<bigint> {
  const counts = new Uint32Array(256 * width);
  await engine.run("histogram", { input, bins: 256, channels: width, counts, label });
  return counts.reduce((sum, count, bin) => {
    const [column, byte] = [bin >> 8, bin & 255];
    const digit = isSigned && column === width - 1 && byte >= 128 ? byte - 256 : byte;
    return sum + (BigInt(count * digit) << BigInt(8 * column));
  }, 0n);
}

/** Refuses `prefixes` unless each follows from the one before it in JavaScript's arithmetic. */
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
    const wider = input.BYTES_PER_ELEMENT === 4 ? "a BigInt64Array or a Float64Array" : "a Float64Array";
    const complaint = `reaches a ${operator} of ${exact} at index ${index}, which no ${classOf("input", input)} holds`;
    throw refusal("input", `${complaint}: make it ${wider}`);
  }
}
