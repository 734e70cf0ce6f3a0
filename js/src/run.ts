// The extra steps of `Upsweep.run`. Its data is on the CPU and its caller awaits the result, so it can catch two
// mistakes that a plan cannot: a float flag of -0, and an index that is out of range.

import { maybeClassOf } from "./arrays.js";
import type { Results } from "./buffers.js";
import { refusal } from "./errors.js";

/** The options to plan with, and a check of the results, which runs before any of the caller's arrays is filled. */
export interface Run {
  options: object;
  check(results: Results): void;
}

/**
 * Adjusts the caller's options. A scatter or a gather gets a `status` operand, unless the caller handles bad indices.
 */
export function prepareRun(operation: string, given: object): Run {
  const options = ["flags", "heads"].reduce(withoutNegativeZeros, given);
  const { clamp, status } = Object(options);
  const skipsBadIndices = ["scatterNd", "gatherNd"].includes(operation) && !clamp && status === undefined;
  if (!skipsBadIndices || typeof options !== "object" || options === null) return { options, check() {} };
  const ownStatus = new Uint32Array(2);
  return { options: { ...options, status: ownStatus }, check: (results) => refuseBadIndices(results.get(ownStatus)) };
}

/**
 * Replaces a `Float32Array` of flags, in the option `name`, by a copy without -0. The kernels test a flag's bits, so
 * they would take -0 for a flag that is set.
 */
function withoutNegativeZeros(options: object, name: string): object {
  const operand = Object(options)[name];
  const isWhole = ArrayBuffer.isView(operand);
  const flags: Float32Array = isWhole ? operand : operand?.buffer;
  if (maybeClassOf(flags) !== "Float32Array") return options;
  // -0 + 0 is +0, and every other number is unchanged.
  const buffer = flags.map((flag) => flag + 0);
  return { ...options, [name]: isWhole ? buffer : { ...operand, buffer } };
}

function refuseBadIndices(status: ArrayBuffer | undefined): void {
  const [count, first] = status ? new Uint32Array(status) : [];
  if (!count) return;
  const remedy = "correct them, or give `clamp` to move them into range, or `status` to skip them";
  throw refusal("indices", `is out of range in ${count} of its tuples, first in tuple ${first}: ${remedy}`);
}
