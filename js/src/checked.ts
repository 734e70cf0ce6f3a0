// Types that are derived from the generated options in `operations.ts`, for the signatures of methods.

import type { BuiltInOperator, Operations } from "./operations.js";

/**
 * Narrows the option `operator` where TypeScript knows its `Text`: it must name a built-in operator, or hold a
 * parenthesis as WGSL does. A plain `string` passes, since it may be WGSL.
 */
export type Checked<Options, Text extends string> = Options & {
  operator?: "operator" extends keyof Options ? OperatorText<Text> : undefined;
};

type OperatorText<Text extends string> = string extends Text
  ? Text
  : Text extends BuiltInOperator | `${string}(${string}`
    ? Text
    : BuiltInOperator;

/**
 * Makes the options `type` and `indexType` optional. The conditional type applies that to each member of a union
 * separately, which `Omit` alone would merge into one.
 */
type WithImpliedTypes<Options> = Options extends unknown
  ? Omit<Options, "type" | "indexType"> & Partial<Pick<Options, ("type" | "indexType") & keyof Options>>
  : never;

/** The options of `Upsweep.run`. A typed array may stand in for any buffer, and its class for the option `type`. */
export type RunOptions<Name extends keyof Operations> = WithImpliedTypes<Operations<ArrayBufferView | GPUBuffer>[Name]>;
