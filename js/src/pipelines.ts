// Compiles the planner's kernels into compute pipelines, and caches them.

import { upsweepError } from "./errors.js";
import { COMPUTE_STAGE } from "./flags.js";
import type { Kernel } from "./planner.js";
import { withErrorScopes } from "./error-scopes.js";
import type { Source } from "./generated/glue.js";

/** A compiled kernel, with the layout of its only bind group. */
export interface Pipeline {
  pipeline: GPUComputePipeline;
  layout: GPUBindGroupLayout;
}

const compiled = new WeakMap<Kernel, Promise<Pipeline>>();

/**
 * The pipeline of `kernel`, which is compiled on first use. The device need not be part of the cache's key, because a
 * `Kernel` object belongs to one planner, and so to one device.
 */
export function pipelineOf(device: GPUDevice, kernel: Kernel): Promise<Pipeline> {
  const pipeline = compiled.get(kernel) ?? compile(device, kernel);
  compiled.set(kernel, pipeline);
  return pipeline;
}

/**
 * Creates the shader module of `source`, frees `source`, and resolves to the result of `use`. That function is called
 * at once, so that the device can compile one pipeline while the next kernel's WGSL is parsed.
 *
 * A browser refuses some WGSL that the planner's naga accepts, so a caller's mistake may first be found here.
 * `source.refusal` maps the compiler's line number back to the caller's own text.
 */
export async function withModule<T>(
  device: GPUDevice,
  source: Source,
  label: string,
  use: (module: GPUShaderModule) => T,
): Promise<Awaited<T>> {
  let module: GPUShaderModule | undefined;
  try {
    return await withErrorScopes(device, () => use((module = device.createShaderModule({ label, code: source.code }))));
  } catch (fault) {
    const error = (await module?.getCompilationInfo())?.messages.find(({ type }) => type === "error");
    throw upsweepError(error ? source.refusal(error.lineNum, error.message) : fault);
  } finally {
    source.free();
  }
}

function compile(device: GPUDevice, { entryPoint, source, bindings }: Kernel): Promise<Pipeline> {
  const label = entryPoint;
  const entries = bindings.map(({ binding, type }) => ({ binding, visibility: COMPUTE_STAGE, buffer: { type } }));
  return withModule(device, source, label, (module) => {
    const layout = device.createBindGroupLayout({ label, entries });
    return device
      .createComputePipelineAsync({
        label,
        layout: device.createPipelineLayout({ label, bindGroupLayouts: [layout] }),
        compute: { module, entryPoint },
      })
      .then((pipeline) => ({ pipeline, layout }));
  });
}
