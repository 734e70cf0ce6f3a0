// Declares the blueprints that the planner returns.
//
// The planner (`js/planner`) is Upsweep's Rust crates compiled to WebAssembly. It never touches the device. For each
// operation it returns a *blueprint*: plain data that lists the buffers to create and the dispatches to record.
// `js/planner/src/blueprint.rs` writes the objects that are declared here.

import type { Source } from "./generated/glue.js";

/**
 * A shader's entry point. The planner returns the same object each time, so it can be the key of the pipeline cache.
 */
export interface Kernel {
  entryPoint: string;
  source: Source;
  bindings: { binding: number; type: GPUBufferBindingType }[];
}

/** An operand of the caller's: a buffer, or a typed array that has to be uploaded into one. */
export interface CallerBuffer {
  /** The first option that names this memory, for error messages. */
  argument: string;
  memory: GPUBuffer | ArrayBufferView;
  /** Whether the plan writes to it, in which case a typed array has to be read back. */
  isWritten: boolean;
}

/** A buffer that the plan creates for itself, such as its scratch or its kernels' parameters. */
export interface OwnBuffer {
  size: number;
  usage: number;
  contents: ArrayBufferView | undefined;
}

/** One dispatch. Each `buffer` is an index into `Blueprint.buffers`. */
export interface Launch {
  kernel: Kernel;
  /** The entries of bind group 0. */
  entries: { binding: number; buffer: number; offset: number; size: number }[];
  /** The numbers of workgroups along x, y and z. */
  workgroups: number;
  height: number;
  depth: number;
  /** Where the workgroup counts of an indirect dispatch lie. If it is set, those numbers are not used. */
  indirect: { buffer: number; offset: number } | undefined;
}

/** Everything that is needed to build a plan on the device. */
export interface Blueprint {
  label: string;
  buffers: (CallerBuffer | OwnBuffer)[];
  launches: Launch[];
}
