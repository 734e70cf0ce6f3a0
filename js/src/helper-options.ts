// Validates the options of the typed-array helpers and of `Upsweep.create`. The planner validates all other options,
// but TypeScript reads these, and merges them with its own, before the planner sees them.

import { describe, refusal } from "./errors.js";
import type { Operations } from "./operations.js";

const ORDER = ["type", "numeric", "totalOrder"] as const;
const SORT = [...ORDER, "descending", "bits", "rows", "axis"] as const;

/** The options that each typed-array helper passes on to its operation. */
const NAMES = {
  sort: SORT,
  argsort: [...SORT, "indicesInLine"],
  scan: ["type", "operator", "inclusive", "initial", "reverse", "rows", "axis"],
  reduce: ["type", "operator", "initial"],
  topK: [...ORDER, "smallest", "unsorted"],
  histogram: ["type", "range"],
} as const;

type HelperName = keyof typeof NAMES;

/** The options of the typed-array helper for the operation `Name`. */
export type HelperOptions<Name extends HelperName> = Partial<
  Pick<Operations[Name], ((typeof NAMES)[Name][number] | "label") & keyof Operations[Name]>
>;

/** Validates and copies the `options` that a caller gave to the helper for `operation`. */
export function helperOptions<Name extends HelperName>(
  operation: Name,
  options?: HelperOptions<Name>,
): HelperOptions<Name> {
  return optionsAmong([...NAMES[operation], "label"], options);
}

/**
 * Copies `options`, and throws unless it is a plain object whose properties are all among `names`.
 *
 * Spreading it unchecked would silently ignore a function, so `sortArray(keys, (a, b) => b - a)` would sort in
 * ascending order.
 */
export function optionsAmong<T extends object>(names: readonly string[], options: T | undefined): Partial<T> {
  if (options === undefined || options === null) return {};
  const choices = names.join(", ");
  if (Object.prototype.toString.call(options) !== "[object Object]") {
    const example =
      typeof options === "string" && names.includes("operator") ? `, such as { operator: ${describe(options)} }` : "";
    throw refusal("options", `is ${describe(options)}: make it an object with any of ${choices}${example}`);
  }
  const [unknown] = Object.entries(options).find(([name, value]) => value !== undefined && !names.includes(name)) ?? [];
  if (unknown !== undefined) throw refusal(unknown, `is not an option here: choose among ${choices}`);
  return Object.fromEntries(names.map((name) => [name, Reflect.get(options, name)])) as Partial<T>;
}
