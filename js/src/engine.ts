import { BoundPlan } from "./bound-plan.js";
import { checked, refusal, UpsweepError, upsweepError } from "./errors.js";
import { confirmNotLost, refuseIfLost } from "./lost.js";
import { moduleOf, pipelineOf } from "./pipelines.js";
import { loadPlanner, type Blueprint, type Given } from "./planner.js";
import { prepareRun } from "./run.js";
import { Planner } from "./upsweep_planner.js";

/** Plans and runs operations by their names, on one device. */
export class Engine {
  readonly #device: GPUDevice;
  #planner: Planner | undefined;
  /** Held weakly, so that a plan that is dropped is collected, as WebGPU's own objects are. */
  readonly #plans = new Set<WeakRef<BoundPlan>>();
  readonly #collected = new FinalizationRegistry<WeakRef<BoundPlan>>((plan) => this.#plans.delete(plan));

  static async create(device: GPUDevice, isPortable: boolean): Promise<Engine> {
    if (typeof device?.createComputePipelineAsync !== "function") {
      throw refusal("device", "is no GPUDevice: await `adapter.requestDevice()` for one");
    }
    await loadPlanner().catch((cause: unknown) => {
      const remedy = "allow 'wasm-unsafe-eval' in the page's Content-Security-Policy";
      throw new UpsweepError(`Upsweep's WebAssembly does not load: ${remedy}`, { cause });
    });
    await confirmNotLost(device);
    const hasSubgroups = !isPortable && device.features.has("subgroups");
    const engine = new Engine(device, checked(() => new Planner(device.adapterInfo ?? {}, device.limits, hasSubgroups)));
    await engine.#call(() => engine.#probe());
    return engine;
  }

  private constructor(device: GPUDevice, planner: Planner) {
    this.#device = device;
    this.#planner = planner;
  }

  get planner(): Planner {
    if (!this.#planner) throw new UpsweepError("this Upsweep is destroyed: create another");
    return this.#planner;
  }

  /** The planner, for a call that needs the device too. It throws once either is gone. */
  #alive(): Planner {
    const { planner } = this;
    refuseIfLost(this.#device);
    return planner;
  }

  /** Makes a call. If it fails on a lost device, the loss is the error, whatever symptom it caused. */
  async #call<T>(work: () => Promise<T>): Promise<T> {
    this.#alive();
    try {
      return await work();
    } catch (fault) {
      await confirmNotLost(this.#device);
      throw upsweepError(fault);
    }
  }

  /** Tries what some devices get wrong, side by side, and has the planner do without whatever fails. */
  async #probe(): Promise<void> {
    const faultOf = async (blueprint: Blueprint, nth: number): Promise<string | undefined> => {
      try {
        await (await BoundPlan.of(this.#device, blueprint)).runOnce();
      } catch (error) {
        // The first kernel is plain WGSL, so if that cannot run, the device itself is at fault.
        if (nth === 0) throw error;
        return upsweepError(error).message;
      }
      const results = blueprint.buffers.find((need): need is Given => "memory" in need);
      return this.planner.probeFault(nth, results?.memory as Uint8Array);
    };
    const faults = await Promise.all(checked(() => this.planner.probes()).map(faultOf));
    await confirmNotLost(this.#device);
    for (const [nth, fault] of faults.entries()) {
      if (fault !== undefined) console.warn(checked(() => this.planner.failProbe(nth, fault)));
    }
  }

  /** A plan that nothing else holds, so that its caller must destroy it. */
  async #bind(operation: string, options: object, takesArrays: boolean): Promise<BoundPlan> {
    const layOut = (isFallback: boolean): Blueprint =>
      checked(() => this.planner.blueprint(operation, options, takesArrays, isFallback));
    const blueprint = layOut(false);
    // The caller may reuse the object before a fallback reads it.
    options = { ...options };
    return BoundPlan.of(this.#device, blueprint).catch(async (fault: unknown) => {
      const kernels = await Promise.allSettled(blueprint.launches.map(({ kernel }) => pipelineOf(this.#device, kernel)));
      await confirmNotLost(this.#device);
      if (!this.planner.isTuned || kernels.every(({ status }) => status === "fulfilled")) throw fault;
      const portable = await BoundPlan.of(this.#device, layOut(true));
      console.warn(`${blueprint.label} takes the portable path, as a kernel did not build: ${fault}`);
      return portable;
    });
  }

  plan(operation: string, options: object): Promise<BoundPlan> {
    return this.#call(async () => {
      const plan = this.#keepIfAlive(await this.#bind(operation, options, false));
      const reference = new WeakRef(plan);
      this.#plans.add(reference);
      this.#collected.register(plan, reference);
      return plan;
    });
  }

  /** Its plan is not among those that `destroy` frees, because the queue and a read-back may still be using it. */
  run(operation: string, given: object): Promise<void> {
    return this.#call(async () => {
      const { options, check } = prepareRun(operation, given);
      const plan = this.#keepIfAlive(await this.#bind(operation, options, true));
      await plan.runOnce((results) => {
        this.#alive();
        check(results);
      });
    });
  }

  /** Frees `plan` and throws if the engine was destroyed, or the device lost, while it was being made. */
  #keepIfAlive(plan: BoundPlan): BoundPlan {
    try {
      this.#alive();
      return plan;
    } catch (fault) {
      plan.destroy();
      throw fault;
    }
  }

  shader(options: object): Promise<string> {
    return this.#call(async () => {
      const source = this.planner.shader(options);
      const { code } = source;
      await moduleOf(this.#device, source, "upsweep collectives");
      this.#alive();
      return code;
    });
  }

  scratchSize(operation: string, options: object): number {
    return checked(() => this.#alive().scratchSize(operation, options));
  }

  destroy(): void {
    for (const plan of this.#plans) plan.deref()?.destroy();
    this.#plans.clear();
    this.#planner?.free();
    this.#planner = undefined;
  }
}
