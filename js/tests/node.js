// Sets up WebGPU in Node, and holds the test helpers that need Node.

import assert from "node:assert/strict";
import { UpsweepError } from "upsweep";
import { create } from "webgpu";
import { Kit } from "./kit.js";

// Node's equivalent of `navigator.gpu`. It stays in a module's variable, because its devices die when it is
// collected.
export const entry = create([]);

const kits = {};

/** The kit for `path`, which the tests of one file share. */
export const kitOf = (path) => (kits[path] ??= Kit.open(entry, path));

/** Wraps `device`, with some of its methods replaced by `methods`. */
export function withMethods(device, methods) {
  const get = (_, name) =>
    methods[name] ?? (typeof device[name] === "function" ? device[name].bind(device) : device[name]);
  return new Proxy({}, { get });
}

/** Asserts that `promise` rejects with an `UpsweepError` about `argument`, whose message matches `pattern`. */
export async function refused(promise, argument, pattern) {
  const error = await promise.then(
    () => assert.fail(`no error like ${pattern}`),
    (it) => it,
  );
  assert.ok(error instanceof UpsweepError, error.stack);
  assert.equal(error.argument, argument, error.message);
  assert.match(error.message, pattern);
}

/** The names of all operations, which the planner lists in its error for an unknown one. */
export async function operationNames(gpu) {
  const { message } = await gpu.run("?", {}).catch((error) => error);
  return new Set(message.match(/(?<=")\w+(?=")/g));
}
