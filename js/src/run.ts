// What `run` adds to an operation, because its data is on the CPU and its caller waits for the result.

import { maybeClassOf } from "./arrays.js";
import type { Results } from "./buffers.js";
import { refusal } from "./errors.js";

/** The options to plan with, and a check of the results that throws before any array is filled. */
export interface Run {
  options: object;
  check(results: Results): void;
}

export function prepareRun(operation: string, given: object): Run {
  const options = ["flags", "heads"].reduce(withoutNegativeZeros, given);
  const { clamp, status } = Object(options);
  const skipsBadIndices = ["scatterNd", "gatherNd"].includes(operation) && !clamp && status === undefined;
  if (!skipsBadIndices || typeof options !== "object" || options === null) return { options, check() {} };
  const ownStatus = new Uint32Array(2);
  return { options: { ...options, status: ownStatus }, check: (results) => refuseBadIndices(results.get(ownStatus)) };
}

/** The kernels test a flag's bits, so they would take the float -0 for a flag that is set. */
function withoutNegativeZeros(options: object, name: string): object {
  const operand = Object(options)[name];
  const isWhole = ArrayBuffer.isView(operand);
  const flags: Float32Array = isWhole ? operand : operand?.buffer;
  if (maybeClassOf(flags) !== "Float32Array") return options;
  const buffer = flags.map((flag) => flag + 0);
  return { ...options, [name]: isWhole ? buffer : { ...operand, buffer } };
}

function refuseBadIndices(status: ArrayBuffer | undefined): void {
  const [count, first] = status ? new Uint32Array(status) : [];
  if (!count) return;
  const remedy = "correct them, or give `clamp` to move them into range, or `status` to skip them";
  throw refusal("indices", `has tuples that are out of range, ${count} in all and first tuple ${first}: ${remedy}`);
}
