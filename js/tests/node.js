// WebGPU in Node.

import { create } from "webgpu";
import { Kit } from "./kit.js";

// Its devices die with it, so it stays in a module's variable.
export const entry = create([]);

const kits = {};

/** The shared kit of a path. */
export const kitOf = (path) => (kits[path] ??= Kit.open(entry, path));
