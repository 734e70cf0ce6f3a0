// The package's public exports. To follow a call, read `upsweep.ts` (the methods), then `engine.ts`, which asks the
// WebAssembly planner for a blueprint, and then `bound-plan.ts`, which turns the blueprint into WebGPU objects.

export { UpsweepError } from "./errors.js";
export type * from "./operands.js";
export type * from "./operations.js";
export type { RunOptions, Step, Wgsl } from "./checked.js";
export type { GpuArray, TemporaryArray } from "./gpu-array.js";
export type { BvhReport } from "./bvh-report.js";
export type { Plan } from "./plan.js";
export { requirements } from "./requirements.js";
export { Upsweep } from "./upsweep.js";
