// The machinery behind the `Upsweep` class. For each call, the engine
//
// 1. asks the WebAssembly planner to validate the options and lay out a blueprint, after loading any piece of
//    the planner that it lacks for that,
// 2. builds a `BoundPlan` from the blueprint, or from a portable one if a tuned kernel does not compile,
// 3. makes sure that the device was not lost, nor the engine destroyed, while it waited.

import { BoundPlan } from "./bound-plan.js";
import { callPlanner, refusal, UpsweepError, upsweepError } from "./errors.js";
import { bvhWalks, checkLoaded, Planner } from "./generated/glue.js";
import type { GpuArray } from "./gpu-array.js";
import { confirmNotLost, refuseIfLost } from "./lost.js";
import type { ArrayType } from "./operations.js";
import { pipelineOf, withModule } from "./pipelines.js";
import { loadBase, loadPiece, missingPiece } from "./pieces.js";
import type { Blueprint, CallerBuffer, Kernel } from "./planner.js";
import { read, type PlanCopy } from "./read.js";
import { prepareRun } from "./run.js";
import { estimateScratch } from "./scratch-estimate.js";
import { snapshot } from "./snapshot.js";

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
  /** The operations for which `scratchSize` has had to estimate. */
  readonly #estimated = new Set<string>();

  /** Loads the WebAssembly, describes the device to a new planner, and probes the device. */
  static async create(device: GPUDevice, isPortable: boolean): Promise<Engine> {
    if (typeof device?.createComputePipelineAsync !== "function") {
      throw refusal("device", "is not a GPUDevice: await `adapter.requestDevice()` for one");
    }
    await loadBase();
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
   * Resolves to `use(ask(options), options)`, and loads any piece that the planner lacks for `ask`. If it lacks none,
   * both functions are called at once. Otherwise they get a snapshot of the options.
   */
  async #ask<Options, Answer, Result>(
    options: Options,
    ask: (options: Options) => Answer,
    use: (answer: Answer, options: Options) => Result,
  ): Promise<Awaited<Result>> {
    for (;;) {
      let answer: Answer;
      try {
        answer = ask(options);
      } catch (fault) {
        const piece = missingPiece(fault);
        if (piece === undefined) throw upsweepError(fault);
        options = snapshot(options);
        // A sequence would otherwise miss the pieces of its steps one after another.
        await Promise.all([piece, ...piecesOfSteps(options)].map(loadPiece));
        continue;
      }
      return await use(answer, options);
    }
  }

  /** Loads the code of `operations`. */
  load(operations: string[]): Promise<void> {
    const load = (operation: string): Promise<void> => this.#ask(operation, checkLoaded, () => {});
    return this.#call(async () => void (await Promise.all(operations.map(load))));
  }

  /** Plans `operation`. The engine does not track the result, so the caller must destroy it. */
  #bind(operation: string, given: object, takesArrays: boolean): Promise<BoundPlan> {
    const layOut = (options: object, isFallback = false): Blueprint =>
      this.planner.blueprint(operation, options, takesArrays, isFallback, this.#estimated.has(operation));
    return this.#ask(given, layOut, (blueprint, options) => {
      // Copy the options, because the caller may change the object before a fallback reads it again.
      const copy = { ...options };
      const buildPortable = (): Promise<BoundPlan> =>
        this.#ask(
          copy,
          (it) => layOut(it, true),
          (it) => BoundPlan.of(this.#device, it),
        );
      return this.#build(blueprint, buildPortable);
    });
  }

  /** Builds `blueprint`, or resolves to the plan of `fallback` if a tuned kernel does not compile. */
  #build(blueprint: Blueprint, fallback: () => Promise<BoundPlan>): Promise<BoundPlan> {
    return BoundPlan.of(this.#device, blueprint).catch(async (fault: unknown) => {
      const kernels = await Promise.allSettled(
        blueprint.launches.map(({ kernel }) => pipelineOf(this.#device, kernel)),
      );
      await confirmNotLost(this.#device);
      if (!this.planner.isTuned || kernels.every(({ status }) => status === "fulfilled")) throw fault;
      const portable = await fallback();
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

  /** Returns `made`, or frees it and throws if the engine was destroyed or the device lost while it was being made. */
  #keepIfAlive<T extends { destroy(): void }>(made: T): T {
    try {
      this.#alive();
      return made;
    } catch (fault) {
      made.destroy();
      throw fault;
    }
  }

  /** Compiles the kernels that `operation` needs at any size, or the portable ones if a tuned one fails. */
  warmUp(operation: string, given: object): Promise<void> {
    const compile = (options: object, isFallback: boolean): Promise<unknown> =>
      this.#ask(
        options,
        (it): Kernel[] => this.planner.kernels(operation, it, isFallback),
        (kernels, it) => {
          const [copy, compiled] = [{ ...it }, Promise.all(kernels.map((kernel) => pipelineOf(this.#device, kernel)))];
          return isFallback || !this.planner.isTuned ? compiled : compiled.catch(() => compile(copy, true));
        },
      );
    return this.#call(async () => {
      await compile(given, false);
      await confirmNotLost(this.#device);
      this.#alive();
    });
  }

  /** Allocates an array, which then belongs to the caller. */
  allocate<T extends ArrayType>(make: (device: GPUDevice) => Promise<GpuArray<T>>): Promise<GpuArray<T>> {
    return this.#call(async () => this.#keepIfAlive(await make(this.#device)));
  }

  read(source: unknown, as: unknown): Promise<ArrayBufferView> {
    const planCopy: PlanCopy = (from, to) =>
      this.#ask(
        from,
        (it) => this.planner.copy(it, to),
        (it: Blueprint) => BoundPlan.of(this.#device, it),
      );
    return this.#call(async () => {
      const result = await read(this.#device, planCopy, source, as);
      this.#alive();
      return result;
    });
  }

  /** Composes a caller's kernel with its collectives, and compiles it once so that a mistake is reported here. */
  shader(options: object): Promise<string> {
    return this.#call(async () => {
      const source = await this.#ask(
        options,
        (it) => this.planner.shader(it),
        (it) => it,
      );
      const { code } = source;
      await withModule(this.#device, source, "upsweep collectives", () => {});
      this.#alive();
      return code;
    });
  }

  bvhWalks(options: object): Promise<string> {
    return this.#call(() => this.#ask(options, bvhWalks, (it) => it));
  }

  scratchSize(operation: string, options: object): number {
    try {
      return this.#alive().scratchSize(operation, options);
    } catch (fault) {
      if (missingPiece(fault) === undefined) throw upsweepError(fault);
      this.#estimated.add(operation);
      return estimateScratch(this.#device, operation, options);
    }
  }

  destroy(): void {
    for (const plan of this.#plans) plan.deref()?.destroy();
    this.#plans.clear();
    this.#planner?.free();
    this.#planner = undefined;
  }
}

/** The pieces that are missing for the operations of a sequence's steps, if `options` are a sequence's. */
function piecesOfSteps(options: unknown): string[] {
  const { steps } = Object(options);
  return (Array.isArray(steps) ? steps : []).flatMap((step) => {
    try {
      checkLoaded(step[0]);
      return [];
    } catch (fault) {
      // The planner reports a wrong step when it gets there.
      return missingPiece(fault) ?? [];
    }
  });
}
