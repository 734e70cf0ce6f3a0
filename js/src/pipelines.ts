import { upsweepError } from "./errors.js";
import { COMPUTE_STAGE } from "./flags.js";
import type { Kernel } from "./planner.js";
import { scoped } from "./scoped.js";
import type { Source } from "./upsweep_planner.js";

export interface Pipeline {
  pipeline: GPUComputePipeline;
  layout: GPUBindGroupLayout;
}

const compiled = new WeakMap<Kernel, Promise<Pipeline>>();

/** Compiles each kernel once. A kernel belongs to one planner, and so to one device. */
export function pipelineOf(device: GPUDevice, kernel: Kernel): Promise<Pipeline> {
  const pipeline = compiled.get(kernel) ?? compile(device, kernel);
  compiled.set(kernel, pipeline);
  return pipeline;
}

/** Uses up `source`. The planner reads only declarations, so it is here that wrong WGSL is found. */
export async function moduleOf(device: GPUDevice, source: Source, label: string): Promise<GPUShaderModule> {
  let module: GPUShaderModule | undefined;
  try {
    return await scoped(device, () => (module = device.createShaderModule({ label, code: source.code })));
  } catch (fault) {
    const error = (await module?.getCompilationInfo())?.messages.find(({ type }) => type === "error");
    throw upsweepError(error ? source.refusal(error.lineNum, error.message) : fault);
  } finally {
    source.free();
  }
}

async function compile(device: GPUDevice, { entryPoint, source, bindings }: Kernel): Promise<Pipeline> {
  const label = entryPoint;
  const module = await moduleOf(device, source, label);
  return scoped(device, async () => {
    const entries = bindings.map(({ binding, type }) => ({ binding, visibility: COMPUTE_STAGE, buffer: { type } }));
    const layout = device.createBindGroupLayout({ label, entries });
    const pipeline = await device.createComputePipelineAsync({
      label,
      layout: device.createPipelineLayout({ label, bindGroupLayouts: [layout] }),
      compute: { module, entryPoint },
    });
    return { pipeline, layout };
  });
}
