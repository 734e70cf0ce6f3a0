// Loads the planner, and declares the blueprints that it returns.
//
// The planner (`js/planner`) is Upsweep's Rust crates compiled to WebAssembly. It never touches the device. For each
// operation it returns a *blueprint*: plain data that lists the buffers to create and the dispatches to record.
// `js/planner/src/blueprint.rs` writes the objects that are declared here.

import embedded from "./embedded.js";
import init, { type Source } from "./upsweep_planner.js";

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
  workgroups: number;
  /** Where the workgroup counts of an indirect dispatch lie. If it is set, `workgroups` is not used. */
  indirect: { buffer: number; offset: number } | undefined;
}

/** Everything that is needed to build a plan on the device. */
export interface Blueprint {
  label: string;
  buffers: (CallerBuffer | OwnBuffer)[];
  launches: Launch[];
}

let loaded: Promise<unknown> | undefined;

/** Instantiates the WebAssembly, once. Nothing in `upsweep_planner.js` may be called before this has resolved. */
export function loadPlanner(): Promise<unknown> {
  return (loaded ??= unpack().then((bytes) => init({ module_or_path: bytes })));
}

function unpack(): Promise<ArrayBuffer> {
  const text = atob(embedded);
  // `Uint8Array.from` with a callback takes many times as long as this loop.
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
