// Turns a blueprint into a `Plan`: creates its buffers, compiles its pipelines and makes its bind groups. All the
// work is done up front, so that `record` only has to loop over a list of dispatches.

import { Buffers, type Results } from "./buffers.js";
import { refusal } from "./errors.js";
import { pipelineOf, type Pipeline } from "./pipelines.js";
import type { Plan } from "./plan.js";
import type { Blueprint, Launch } from "./planner.js";
import { withErrorScopes } from "./error-scopes.js";

/** A blueprint's `Launch`, with WebGPU objects in place of its descriptions. */
interface Dispatch {
  pipeline: GPUComputePipeline;
  bindGroup: GPUBindGroup;
  workgroups: number;
  height: number;
  depth: number;
  indirect: { buffer: GPUBuffer; offset: number } | undefined;
}

export class BoundPlan implements Plan {
  readonly #buffers: Buffers;
  readonly #pass: { label: string };
  /** The dispatches in order, or `undefined` once the plan is destroyed. */
  #dispatches: Dispatch[] | undefined;

  /** Builds the plan that `blueprint` describes. If that fails, nothing stays allocated. */
  static async of(device: GPUDevice, blueprint: Blueprint): Promise<BoundPlan> {
    const { label, launches } = blueprint;
    const buffers = new Buffers(device, blueprint);
    try {
      // Dawn compiles only two pipelines at a time. A plan's first kernels tend to be small ones that prepare the
      // work, so the compiler is given the others first.
      const compiled = Promise.all(launches.toReversed().map(({ kernel }) => pipelineOf(device, kernel)));
      const [pipelines] = await Promise.all([compiled, buffers.allocate()]);
      pipelines.reverse();
      const bindAll = (): Dispatch[] =>
        launches.map((launch, index) => bind(device, launch, pipelines[index]!, buffers));
      const dispatches = await withErrorScopes(device, bindAll).catch(async (fault: unknown) => {
        // If one operand is the cause, an error that names it is more useful than WebGPU's.
        await buffers.refuseUnbindableOperand();
        throw fault;
      });
      return new BoundPlan(label, buffers, dispatches);
    } catch (fault) {
      buffers.destroy();
      throw fault;
    }
  }

  private constructor(label: string, buffers: Buffers, dispatches: Dispatch[]) {
    this.#pass = { label };
    this.#buffers = buffers;
    this.#dispatches = dispatches;
  }

  record(target: GPUCommandEncoder | GPUComputePassEncoder): void {
    const dispatches = this.#dispatches;
    if (!dispatches) throw refusal("plan", "is destroyed: plan the operation again");
    if (isPass(target)) {
      target.pushDebugGroup(this.#pass.label);
      dispatchAll(target, dispatches);
      target.popDebugGroup();
      return;
    }
    if (typeof target?.beginComputePass !== "function") {
      throw refusal("target", "cannot record dispatches: make it a GPUCommandEncoder or a GPUComputePassEncoder");
    }
    const pass = target.beginComputePass(this.#pass);
    dispatchAll(pass, dispatches);
    pass.end();
  }

  destroy(): void {
    this.#dispatches = undefined;
    this.#buffers.destroy();
  }

  /** Runs the plan, fills the typed arrays that it writes unless `check` throws, and destroys the plan. */
  runOnce(check: (results: Results) => void = () => {}): Promise<void> {
    return this.#buffers.roundTrip((encoder) => this.record(encoder), check).finally(() => this.destroy());
  }
}

function isPass(target: unknown): target is GPUComputePassEncoder {
  return "dispatchWorkgroups" in Object(target);
}

function bind(device: GPUDevice, launch: Launch, { pipeline, layout }: Pipeline, buffers: Buffers): Dispatch {
  const { kernel, workgroups, height, depth, indirect } = launch;
  const entries = launch.entries.map(({ binding, buffer, offset, size }) => ({
    binding,
    resource: { buffer: buffers.at(buffer), offset, size },
  }));
  return {
    pipeline,
    bindGroup: device.createBindGroup({ label: kernel.entryPoint, layout, entries }),
    workgroups,
    height,
    depth,
    indirect: indirect && { buffer: buffers.at(indirect.buffer), offset: indirect.offset },
  };
}

function dispatchAll(pass: GPUComputePassEncoder, dispatches: Dispatch[]): void {
  let current: GPUComputePipeline | undefined;
  for (const { pipeline, bindGroup, workgroups, height, depth, indirect } of dispatches) {
    if (pipeline !== current) pass.setPipeline((current = pipeline));
    pass.setBindGroup(0, bindGroup);
    if (indirect) pass.dispatchWorkgroupsIndirect(indirect.buffer, indirect.offset);
    else if (height * depth === 1) pass.dispatchWorkgroups(workgroups);
    else pass.dispatchWorkgroups(workgroups, height, depth);
  }
}
