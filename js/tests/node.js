// WebGPU in Node, and what the tests there share.

import assert from "node:assert/strict";
import { UpsweepError } from "upsweep";
import { create } from "webgpu";
import { Kit } from "./kit.js";

// Its devices die with it, so it stays in a module's variable.
export const entry = create([]);

const kits = {};

/** The shared kit of a path. */
export const kitOf = (path) => (kits[path] ??= Kit.open(entry, path));

/** `device`, with some of its methods replaced. */
export function disguised(device, methods) {
  const get = (_, name) => methods[name] ?? (typeof device[name] === "function" ? device[name].bind(device) : device[name]);
  return new Proxy({}, { get });
}

/** Asserts that `promise` rejects with an `UpsweepError` about `argument`, whose message matches `pattern`. */
export async function refused(promise, argument, pattern) {
  const error = await promise.then(() => assert.fail(`no error like ${pattern}`), (it) => it);
  assert.ok(error instanceof UpsweepError, error.stack);
  assert.equal(error.argument, argument, error.message);
  assert.match(error.message, pattern);
}

/** The names of all operations, as the planner lists them. */
export async function operationNames(gpu) {
  const { message } = await gpu.run("?", {}).catch((error) => error);
  return new Set(message.match(/(?<=")\w+(?=")/g));
}
