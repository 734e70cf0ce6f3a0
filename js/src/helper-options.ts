// The options of the calls that TypeScript reads before the planner does.

import { refusal, shown } from "./errors.js";
import type { Operations } from "./operations.js";

const ORDER = ["type", "numeric", "totalOrder"] as const;
const SORT = [...ORDER, "descending", "bits", "rows", "axis"] as const;

/** The options that each typed-array helper passes on to its operation. */
const NAMES = {
  sort: SORT,
  argsort: [...SORT, "indicesInLine"],
  scan: ["type", "operator", "inclusive", "initial", "reverse", "rows", "axis"],
  reduce: ["operator", "initial"],
  topK: [...ORDER, "smallest", "unsorted"],
  histogram: ["type", "range"],
} as const;

type Helped = keyof typeof NAMES;

/** The options of the typed-array helper for the operation `Name`. */
export type HelperOptions<Name extends Helped> = Partial<
  Pick<Operations[Name], ((typeof NAMES)[Name][number] | "label") & keyof Operations[Name]>
>;

/** A checked copy of the `options` that a caller gave to the helper for `operation`. */
export function helperOptions<Name extends Helped>(operation: Name, options?: HelperOptions<Name>): HelperOptions<Name> {
  return optionsAmong([...NAMES[operation], "label"], options);
}

/**
 * A copy of `options`, which must be an object with no other properties than `names`. Spreading it unchecked
 * would ignore a comparator or a reducer, and give the result of another question.
 */
export function optionsAmong<T extends object>(names: readonly string[], options: T | undefined): Partial<T> {
  if (options === undefined || options === null) return {};
  const choices = names.join(", ");
  if (Object.prototype.toString.call(options) !== "[object Object]") {
    throw refusal("options", `is ${shown(options)}: make it an object with any of ${choices}`);
  }
  const [unknown] = Object.entries(options).find(([name, value]) => value !== undefined && !names.includes(name)) ?? [];
  if (unknown !== undefined) throw refusal(unknown, `is no option here: choose among ${choices}`);
  return Object.fromEntries(names.map((name) => [name, Reflect.get(options, name)])) as Partial<T>;
}
