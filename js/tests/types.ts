// Calls that the package's types must accept, and then calls that they must refuse. This file is only type-checked.

import { requirements, Upsweep, UpsweepError, type Plan, type SortOptions } from "upsweep";

declare const adapter: GPUAdapter;
declare const buffer: GPUBuffer;
declare const encoder: GPUCommandEncoder;

const gpu = await Upsweep.create(await adapter.requestDevice(requirements(adapter)));
const options: SortOptions = { type: "f32", keys: { buffer, offset: 4, length: 9 }, count: { buffer, offset: 0 } };
const plan: Plan = await gpu.sort({ ...options, scratch: { buffer, size: gpu.scratchSize("sort", options) } });
plan.record(encoder);
plan.record(encoder.beginComputePass());

export const sorted: Float32Array = await gpu.sortArray(new Float32Array(3), { descending: true });
export const sum: bigint = await gpu.reduceArray(new BigInt64Array(3));
export const kept: Int32Array = await gpu.selectArray(new Int32Array(3), new Uint8Array(3));
export const named = (error: unknown): string | undefined =>
  error instanceof UpsweepError ? error.argument : undefined;
await gpu.run("merge", { type: "f32", a: sorted, b: buffer, output: new Float32Array(9) });
await gpu.run("merge", { a: sorted, b: sorted, output: new Float32Array(9) });
await gpu.run("select", { values: kept, flags: new Uint8Array(3), output: kept, kept: new Uint32Array(1) });
export const counts: Uint32Array = await gpu.histogramArray(sorted, 2, { range: [0, 10] });

// @ts-expect-error: a plan has no array to take its type from.
await gpu.sort({ keys: buffer });
// @ts-expect-error: a selection needs flags or a predicate in `run` too.
await gpu.run("select", { values: kept, output: kept, kept });
// @ts-expect-error: a comparator is not an object of options.
await gpu.sortArray(sorted, (x: number, y: number) => y - x);
// @ts-expect-error: a reducer is not an object of options.
await gpu.reduceArray(sorted, Math.max);
// @ts-expect-error: no such type.
await gpu.sort({ type: "float", keys: buffer });
// @ts-expect-error: no such option.
await gpu.sort({ type: "f32", keys: buffer, decending: true });
// @ts-expect-error: an argsort needs its indices.
await gpu.argsort({ type: "f32", keys: buffer });
// @ts-expect-error: a plan takes no typed array.
await gpu.scan({ type: "f32", input: sorted });
// @ts-expect-error: a selection needs flags or a predicate.
await gpu.select({ type: "f32", values: buffer, output: buffer, kept: buffer });
