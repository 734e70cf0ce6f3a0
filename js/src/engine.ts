// The machinery behind the `Upsweep` class. For each call, the engine
//
// 1. asks the WebAssembly planner to validate the options and lay out a blueprint,
// 2. builds a `BoundPlan` from the blueprint, or from a portable one if a tuned kernel does not compile,
// 3. makes sure that the device was not lost, nor the engine destroyed, while it waited.

import { BoundPlan } from "./bound-plan.js";
import { callPlanner, refusal, UpsweepError, upsweepError } from "./errors.js";
import { confirmNotLost, refuseIfLost } from "./lost.js";
import { moduleOf, pipelineOf } from "./pipelines.js";
import { loadPlanner, type Blueprint, type CallerBuffer } from "./planner.js";
import { prepareRun } from "./run.js";
import { Planner } from "./upsweep_planner.js";

/** Plans and runs operations, given by name, on one device. */
export class Engine {
  readonly #device: GPUDevice;
  /** The planner, or `undefined` once the engine is destroyed. */
  #planner: Planner | undefined;
  /**
   * The plans that `destroy` has to free. They are held weakly, so that a plan that the caller drops can be garbage
   * collected, as WebGPU's own objects can.
   */
  readonly #plans = new Set<WeakRef<BoundPlan>>();
  readonly #collected = new FinalizationRegistry<WeakRef<BoundPlan>>((plan) => this.#plans.delete(plan));

  /** Loads the WebAssembly, describes the device to a new planner, and probes the device. */
  static async create(device: GPUDevice, isPortable: boolean): Promise<Engine> {
    if (typeof device?.createComputePipelineAsync !== "function") {
      throw refusal("device", "is not a GPUDevice: await `adapter.requestDevice()` for one");
    }
    await loadPlanner().catch((cause: unknown) => {
      const remedy = "allow 'wasm-unsafe-eval' in the page's Content-Security-Policy";
      throw new UpsweepError(`Upsweep's WebAssembly does not load: ${remedy}`, { cause });
    });
    await confirmNotLost(device);
    const hasSubgroups = !isPortable && device.features.has("subgroups");
    const engine = new Engine(
      device,
      callPlanner(() => new Planner(device.adapterInfo ?? {}, device.limits, hasSubgroups)),
    );
    await engine.#call(() => engine.#probe());
    return engine;
  }

  private constructor(device: GPUDevice, planner: Planner) {
    this.#device = device;
    this.#planner = planner;
  }

  /** The planner. Throws if the engine is destroyed. */
  get planner(): Planner {
    if (!this.#planner) throw new UpsweepError("this Upsweep is destroyed: create another");
    return this.#planner;
  }

  /** The planner, for a call that also needs the device. Throws if the engine is destroyed or the device is lost. */
  #alive(): Planner {
    const { planner } = this;
    refuseIfLost(this.#device);
    return planner;
  }

  /** Runs the `work` of a public call. If it fails on a lost device, the loss is reported instead of its symptom. */
  async #call<T>(work: () => Promise<T>): Promise<T> {
    this.#alive();
    try {
      return await work();
    } catch (fault) {
      await confirmNotLost(this.#device);
      throw upsweepError(fault);
    }
  }

  /**
   * Runs the probes: small kernels that test features which some drivers get wrong. The planner then avoids every
   * feature whose probe has failed, or throws if it cannot do without it.
   */
  async #probe(): Promise<void> {
    const faultOf = async (blueprint: Blueprint, nth: number): Promise<string | undefined> => {
      try {
        await (await BoundPlan.of(this.#device, blueprint)).runOnce();
      } catch (error) {
        // The first probe uses no optional feature, so if it cannot run at all, the device itself is at fault.
        if (nth === 0) throw error;
        return upsweepError(error).message;
      }
      const results = blueprint.buffers.find((need): need is CallerBuffer => "memory" in need);
      return this.planner.probeFault(nth, results?.memory as Uint8Array);
    };
    const faults = await Promise.all(callPlanner(() => this.planner.probes()).map(faultOf));
    await confirmNotLost(this.#device);
    for (const [nth, fault] of faults.entries()) {
      if (fault !== undefined) console.warn(callPlanner(() => this.planner.failProbe(nth, fault)));
    }
  }

  /**
   * Plans `operation`, and falls back to the portable path if a tuned kernel does not compile. The engine does not
   * track the result, so the caller must destroy it.
   */
  async #bind(operation: string, options: object, takesArrays: boolean): Promise<BoundPlan> {
    const layOut = (isFallback: boolean): Blueprint =>
      callPlanner(() => this.planner.blueprint(operation, options, takesArrays, isFallback));
    const blueprint = layOut(false);
    // Copy the options, because the caller may change the object before a fallback reads it again.
    options = { ...options };
    return BoundPlan.of(this.#device, blueprint).catch(async (fault: unknown) => {
      const kernels = await Promise.allSettled(
        blueprint.launches.map(({ kernel }) => pipelineOf(this.#device, kernel)),
      );
      await confirmNotLost(this.#device);
      if (!this.planner.isTuned || kernels.every(({ status }) => status === "fulfilled")) throw fault;
      const portable = await BoundPlan.of(this.#device, layOut(true));
      console.warn(`${blueprint.label} takes the portable path, as a kernel did not build: ${fault}`);
      return portable;
    });
  }

  /** Plans `operation`, and tracks the plan so that `destroy` can free it. */
  plan(operation: string, options: object): Promise<BoundPlan> {
    return this.#call(async () => {
      const plan = this.#keepIfAlive(await this.#bind(operation, options, false));
      const reference = new WeakRef(plan);
      this.#plans.add(reference);
      this.#collected.register(plan, reference);
      return plan;
    });
  }

  /**
   * Plans `operation` with typed arrays allowed, runs it once, and reads the results back. The plan frees itself.
   * `destroy` must not free it, because the queue and the read-back may still be using its buffers.
   */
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

  /** Returns `plan`, or frees it and throws if the engine was destroyed or the device lost while it was being built. */
  #keepIfAlive(plan: BoundPlan): BoundPlan {
    try {
      this.#alive();
      return plan;
    } catch (fault) {
      plan.destroy();
      throw fault;
    }
  }

  /** Composes a caller's kernel with its collectives, and compiles it once so that a mistake is reported here. */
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
    return callPlanner(() => this.#alive().scratchSize(operation, options));
  }

  destroy(): void {
    for (const plan of this.#plans) plan.deref()?.destroy();
    this.#plans.clear();
    this.#planner?.free();
    this.#planner = undefined;
  }
}
