// Implements `Upsweep.read`, which copies a caller's buffer, or the live part of an array, to a new typed array.

import { layoutOf, type ArrayClass } from "./element-types.js";
import { withErrorScopes } from "./error-scopes.js";
import { describe, refusal } from "./errors.js";
import { COPY_DST, COPY_SRC, MAP_READ, READ_MODE, STORAGE } from "./flags.js";
import { optionsAmong } from "./helper-options.js";
import type { Part } from "./operands.js";
import type { Plan } from "./plan.js";

/** Some bytes of a buffer. */
interface Bytes {
  buffer: GPUBuffer;
  offset: number;
  size: number;
}

/** Plans a kernel that copies whole words. */
export type PlanCopy = (source: Bytes, target: GPUBuffer) => Promise<Plan>;

const isBuffer = (value: unknown): value is GPUBuffer => typeof Object(value).mapAsync === "function";

/** Reads `source` as the type or the class `as`, or else as its own type. */
export async function read(
  device: GPUDevice,
  planCopy: PlanCopy,
  source: unknown,
  as: unknown,
): Promise<ArrayBufferView> {
  const part = partOf(source);
  const Given = Object(as).BYTES_PER_ELEMENT ? (as as ArrayClass<ArrayBufferView>) : undefined;
  const { Class } = Given ? { Class: Given } : layoutOf("type", as ?? part.type);
  const stride = part.type === undefined && Given ? Given.BYTES_PER_ELEMENT : layoutOf("type", part.type ?? as).size;
  const elements = bytesOf(part, stride);
  const count = part.count === undefined ? [] : [bytesOf({ length: 1, ...partOf(part.count) }, 4)];

  // One submit copies the elements and their count, so that they belong together whatever the caller submits next.
  const owned: { destroy(): void }[] = [];
  try {
    const stagings = await stage(device, planCopy, [elements, ...count], owned);
    const mapped = async (staging: GPUBuffer, size: number): Promise<ArrayBuffer> => {
      await withErrorScopes(device, () => staging.mapAsync(READ_MODE, 0, inWords(size)));
      return staging.getMappedRange(0, inWords(size)).slice(0, size - (size % Class.BYTES_PER_ELEMENT));
    };
    const [staged, stagedCount] = stagings;
    await withErrorScopes(device, () => stagedCount?.mapAsync(READ_MODE));
    const live = stagedCount ? new Uint32Array(stagedCount.getMappedRange())[0]! : Infinity;
    return new Class(await mapped(staged!, Math.min(elements.size, live * stride)));
  } finally {
    for (const resource of owned) resource.destroy();
  }
}

const inWords = (size: number): number => 4 * Math.ceil(size / 4);

/**
 * Submits a copy of each of `sources` to a buffer that can be mapped, and resolves to those. A buffer without
 * `COPY_SRC` usage is first copied by a kernel. If none is, the submit comes before the first `await`.
 */
async function stage(
  device: GPUDevice,
  planCopy: PlanCopy,
  sources: Bytes[],
  owned: { destroy(): void }[],
): Promise<GPUBuffer[]> {
  const create = (size: number, usage: number): GPUBuffer => {
    const buffer = device.createBuffer({ label: "upsweep read", size, usage });
    owned.push(buffer);
    return buffer;
  };
  const words = sources.map((source) => ({ ...source, size: inWords(source.size) }));
  const plans: Plan[] = [];
  for (const source of words.filter(({ buffer }) => !(buffer.usage & COPY_SRC))) {
    const buffer = await withErrorScopes(device, () => create(source.size, STORAGE | COPY_SRC), "source");
    const plan = await planCopy({ ...source }, buffer);
    owned.push(plan);
    plans.push(plan);
    Object.assign(source, { buffer, offset: 0 });
  }
  const submit = (): GPUBuffer[] => {
    const encoder = device.createCommandEncoder();
    for (const plan of plans) plan.record(encoder);
    const stagings = words.map(({ buffer, offset, size }) => {
      const staging = create(size, MAP_READ | COPY_DST);
      encoder.copyBufferToBuffer(buffer, offset, staging, 0, size);
      return staging;
    });
    device.queue.submit([encoder.finish()]);
    return stagings;
  };
  return withErrorScopes(device, submit, "source");
}

/** The long form of an operand. */
function partOf(source: unknown): Partial<Part> & { buffer: GPUBuffer } {
  if (isBuffer(source)) return { buffer: source };
  if (!isBuffer(Object(source).buffer)) {
    throw refusal("source", `is ${describe(source)}: make it a GPUBuffer, an array or { buffer, offset, length }`);
  }
  optionsAmong(["buffer", "offset", "length", "size", "type", "count", "shape"], source as object);
  return source as Part;
}

/** The bytes of `part`, whose elements have `stride` bytes. Throws if they cannot be read. */
function bytesOf({ buffer, offset = 0, length, size }: Partial<Part> & { buffer: GPUBuffer }, stride: number): Bytes {
  for (const [name, value] of Object.entries({ offset, length, size })) {
    if (value === undefined || (Number.isSafeInteger(value) && value >= 0)) continue;
    throw refusal(
      "source",
      `has a \`${name}\` that is ${describe(value)}: make it a whole number that is not negative`,
    );
  }
  const bytes = stride * (length ?? Math.floor(Math.max(size ?? buffer.size - offset, 0) / stride));
  const end = offset + inWords(bytes);
  const complaint = [
    length !== undefined && size !== undefined && "has both a `length` and a `size`: choose one",
    offset % 4 !== 0 && `starts at byte ${offset}: use a multiple of 4`,
    end > buffer.size && `ends at byte ${end}, but its buffer has ${buffer.size}: shorten it`,
    !(buffer.usage & (COPY_SRC | STORAGE)) && "cannot be read: create its buffer with `COPY_SRC` or `STORAGE` usage",
  ].find(Boolean);
  if (complaint) throw refusal("source", complaint);
  return { buffer, offset, size: bytes };
}
