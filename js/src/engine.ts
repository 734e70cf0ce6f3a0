import { BoundPlan } from "./bound-plan.js";
import { checked, refusal, UpsweepError, upsweepError } from "./errors.js";
import { moduleOf, pipelineOf } from "./pipelines.js";
import { loadPlanner, type Blueprint, type Given } from "./planner.js";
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
    const hasSubgroups = !isPortable && device.features.has("subgroups");
    const engine = new Engine(device, checked(() => new Planner(device.adapterInfo ?? {}, device.limits, hasSubgroups)));
    if (engine.planner.isTuned) await engine.#probe();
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

  /** Leaves the tuned path unless the subgroups do what it counts on. */
  async #probe(): Promise<void> {
    const look = async (): Promise<string | undefined> => {
      const blueprint: Blueprint = this.planner.probe();
      await (await BoundPlan.of(this.#device, blueprint)).runOnce();
      const sightings = blueprint.buffers.find((need): need is Given => "memory" in need);
      return this.planner.misbehaviour(sightings?.memory as Uint8Array);
    };
    const fault = await look().catch((error: unknown) => upsweepError(error).message);
    if (fault === undefined) return;
    console.warn(`Upsweep takes the portable path, because subgroups failed its probe: ${fault}`);
    this.planner.leaveTunedPath();
  }

  async plan(operation: string, options: object, takesArrays = false): Promise<BoundPlan> {
    const layOut = (isFallback: boolean): Blueprint =>
      checked(() => this.planner.blueprint(operation, options, takesArrays, isFallback));
    const blueprint = layOut(false);
    // The caller may reuse the object before a fallback reads it.
    options = { ...options };
    const plan = await BoundPlan.of(this.#device, blueprint).catch(async (fault: unknown) => {
      const kernels = await Promise.allSettled(blueprint.launches.map(({ kernel }) => pipelineOf(this.#device, kernel)));
      if (!this.planner.isTuned || kernels.every(({ status }) => status === "fulfilled")) throw fault;
      const portable = await BoundPlan.of(this.#device, layOut(true));
      console.warn(`${blueprint.label} takes the portable path, as a kernel did not build: ${fault}`);
      return portable;
    });
    return this.#adopt(plan);
  }

  #adopt(plan: BoundPlan): BoundPlan {
    if (!this.#planner) {
      plan.destroy();
      throw new UpsweepError("this Upsweep was destroyed while it planned: await its calls first");
    }
    const reference = new WeakRef(plan);
    this.#plans.add(reference);
    this.#collected.register(plan, reference);
    return plan;
  }

  async run(operation: string, options: object): Promise<void> {
    const plan = await this.plan(operation, options, true);
    await plan.runOnce().catch((fault: unknown) => {
      throw upsweepError(fault);
    });
  }

  async shader(options: object): Promise<string> {
    const source = checked(() => this.planner.shader(options));
    const { code } = source;
    await moduleOf(this.#device, source, "upsweep collectives");
    return code;
  }

  destroy(): void {
    for (const plan of this.#plans) plan.deref()?.destroy();
    this.#plans.clear();
    this.#planner?.free();
    this.#planner = undefined;
  }
}
