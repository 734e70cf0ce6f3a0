// Calls that the package's types must accept, and then calls that they must refuse. This file is only type-checked.

import { requirements, Upsweep, UpsweepError } from "upsweep";
import type { GpuArray, NumberArray, Operations, Plan, RunOptions, SortOptions } from "upsweep";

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
await gpu.group({ type: "u32", keys: [buffer, { of: buffer, valid: buffer }], ids: buffer, unique: [buffer] });
await gpu.run("argsortTable", { keys: [sorted, kept], descending: [true, false], indices: new Uint32Array(3) });
await gpu.run("select", { values: kept, flags: new Uint8Array(3), output: kept, kept: new Uint32Array(1) });
export const counts: Uint32Array = await gpu.histogramArray(sorted, 2, { range: [0, 10] });

// WebGPU's methods accept every result, whatever buffer the input has.
declare const queue: GPUQueue;
queue.writeBuffer(buffer, 0, await gpu.argsortArray(sorted));
queue.writeBuffer(buffer, 0, await gpu.sortArray(sorted));
queue.writeBuffer(buffer, 0, await gpu.scanArray(kept));
queue.writeBuffer(buffer, 0, await gpu.selectArray(kept, kept));
queue.writeBuffer(buffer, 0, (await gpu.topKArray(sorted, 1)).values);
queue.writeBuffer(buffer, 0, await gpu.histogramArray(sorted, 2));
queue.writeBuffer(buffer, 0, await gpu.read(buffer, Float32Array));

// A caller's own generic functions can pass their arguments on.
export const sortAny = <A extends NumberArray>(keys: A): Promise<A> => gpu.sortArray(keys);
export const sizeOf = <Name extends keyof Operations>(name: Name, of: Operations[Name]) => gpu.scratchSize(name, of);
export const runAny = <Name extends keyof Operations>(name: Name, of: RunOptions<Name>) => gpu.run(name, of);

declare const wgsl: string;
await gpu.scan({ type: "f32", input: buffer, operator: "max" });
await gpu.scan({ type: "f32", input: buffer, operator: wgsl });
await gpu.reduceArray(sorted, { operator: "fn identity() -> f32 { return 0; }" });
await gpu.run("reduce", { input: sorted, total: sorted, operator: "logSumExp" });

const depths: GpuArray<"f32"> = await gpu.upload(sorted);
const [order, spare] = [await gpu.withCapacity("u32", 3), gpu.temporary("f32", 3)];
export const live: Uint32Array<ArrayBuffer> = await gpu.read(order);
export const wide: BigInt64Array = await gpu.read(buffer, "i64");
await gpu.argsort({ keys: depths, indices: order, rows: 3, count: { rows: { of: order } } });
await gpu.sample({ logits: depths, tokens: order, temperature: 0.8, topK: 40, topP: 0.95, seed: 1 });
await gpu.warmUp("sort", { keys: spare });
await gpu.sequence({
  steps: [
    ["transform", { transform: wgsl, input: [depths, { of: depths, through: order }], output: spare }],
    ["select", { values: spare, predicate: wgsl, output: depths }],
  ],
});
await gpu.run("sequence", { steps: [["sort", { keys: sorted }]] });

// @ts-expect-error: no such operator.
await gpu.scan({ type: "f32", input: buffer, operator: "mean" });
// @ts-expect-error: no such operator.
await gpu.reduceArray(sorted, { operator: "mean" });
// @ts-expect-error: no such operator.
await gpu.run("reduce", { input: sorted, total: sorted, operator: "mean" });
// @ts-expect-error: no such operator.
await gpu.sequence({ steps: [["scan", { input: depths, operator: "mean" }]] });
// @ts-expect-error: a sort has no operator.
await gpu.run("sort", { keys: sorted, operator: "sum" });
// @ts-expect-error: the values of a sort are whole words.
await gpu.sort({ type: "f32", keys: buffer, values: buffer, valueType: "f16" });
// @ts-expect-error: flags exclude a predicate.
await gpu.select({ values: depths, output: depths, flags: order, predicate: wgsl });
// @ts-expect-error: logits are floats.
await gpu.sample({ logits: order, tokens: order });
// @ts-expect-error: only a sequence can use a temporary array.
await gpu.sort({ keys: spare });
// @ts-expect-error: no such option in a step.
await gpu.sequence({ steps: [["sort", { keys: depths, decending: true }]] });
// @ts-expect-error: a buffer has no type of its own.
await gpu.read(buffer);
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
