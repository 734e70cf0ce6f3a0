// Types that are derived from the generated options in `operations.ts`, for the signatures of methods.

import type { Temporary } from "./operands.js";
import type { BuiltInOperator, Operations } from "./operations.js";

/**
 * Narrows the option `operator` where TypeScript knows its `Text`: it must name a built-in operator, or hold a
 * parenthesis as WGSL does. A plain `string` passes, since it may be WGSL.
 */
export type Checked<Options, Text extends string> = Options &
  (string extends Text ? unknown : { operator?: "operator" extends keyof Options ? OperatorText<Text> : undefined });

/** WGSL that declares a function, and so holds a parenthesis. */
export type Wgsl = `${string}(${string}`;

type OperatorText<Text> = Text extends BuiltInOperator | Wgsl ? Text : BuiltInOperator;

/**
 * Makes the options `type` and `indexType` optional. The conditional type applies that to each member of a union
 * separately, which `Omit` alone would merge into one.
 */
type WithImpliedTypes<Options> = Options extends unknown
  ? Omit<Options, "type" | "indexType"> & Partial<Pick<Options, ("type" | "indexType") & keyof Options>>
  : never;

/** The options of `Upsweep.run`. A typed array may stand in for any buffer, and its class for the option `type`. */
export type RunOptions<Name extends keyof Operations> = WithImpliedTypes<Operations<ArrayBufferView | GPUBuffer>[Name]>;

/** The operands from whose arrays an operation can take its `type`. */
type Typed = "keys" | "records" | "input" | "values" | "logits" | "a" | "data";

/** Lets `Options` leave `type` out if an operand is an array of a type that the option allows. */
export type Planned<Options> =
  | Options
  | (Options extends { type: infer Type }
      ? WithImpliedTypes<Options> &
          { [Name in keyof Options & Typed]-?: Record<Name, { type: Type }> }[keyof Options & Typed]
      : never);

/**
 * A step of a sequence: the name of an operation, and its options. An `operator` must be a built-in one, or text that
 * TypeScript can see to be WGSL. For a plain `string`, write `wgsl as Wgsl`.
 */
export type Step<M = GPUBuffer> = {
  [Name in StepName]: readonly [
    Name,
    Checked<
      ArrayBufferView extends M ? WithImpliedTypes<StepOptions<Name, M>> : Planned<StepOptions<Name, M>>,
      BuiltInOperator | Wgsl
    >,
  ];
}[StepName];

type StepName = Exclude<keyof Operations, "sequence">;
type StepOptions<Name extends StepName, M> = Operations<M | Temporary>[Name];

/** The options of `Upsweep.warmUp` and `Upsweep.scratchSize`, where temporary arrays may stand for real ones. */
export type SizingOptions<Name extends keyof Operations> =
  Operations[Name] | Planned<Operations<GPUBuffer | Temporary>[Name]>;
