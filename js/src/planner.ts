// The planner, which is the Rust crates as WebAssembly, and the blueprints that it returns.

import embedded from "./embedded.js";
import init, { type Source } from "./upsweep_planner.js";

/** One object for each variant of a kernel, so it serves as the key of its pipeline. */
export interface Kernel {
  entryPoint: string;
  source: Source;
  bindings: { binding: number; type: GPUBufferBindingType }[];
}

/** A caller's buffer, or a typed array to put in one. */
export interface Given {
  argument: string;
  memory: GPUBuffer | ArrayBufferView;
  isWritten: boolean;
}

/** A buffer that the plan needs for itself. */
export interface Own {
  size: number;
  usage: number;
  contents: ArrayBufferView | undefined;
}

/** One dispatch. A `buffer` is an index of the blueprint's. */
export interface Launch {
  kernel: Kernel;
  entries: { binding: number; buffer: number; offset: number; size: number }[];
  workgroups: number;
  indirect: { buffer: number; offset: number } | undefined;
}

export interface Blueprint {
  label: string;
  buffers: (Given | Own)[];
  launches: Launch[];
}

let loaded: Promise<unknown> | undefined;

/** Makes `upsweep_planner.js` ready for calls. */
export function loadPlanner(): Promise<unknown> {
  return (loaded ??= unpack().then((bytes) => init({ module_or_path: bytes })));
}

function unpack(): Promise<ArrayBuffer> {
  const packed = Uint8Array.from(atob(embedded), (character) => character.charCodeAt(0));
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
