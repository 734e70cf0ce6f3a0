import { classOf, like, maybeClassOf, room, type Elements } from "./arrays.js";
import type { BvhReport } from "./bvh-report.js";
import type { ShaderOptions } from "./collectives.js";
import { Engine } from "./engine.js";
import { checked, refusal, shown } from "./errors.js";
import { clearSignsOfNaNs } from "./floats.js";
import { helperOptions, optionsAmong, type HelperOptions } from "./helper-options.js";
import { histogramArray } from "./histogram.js";
import type { NumberArray } from "./operands.js";
import type { Operations, RunOptions } from "./operations.js";
import type { Plan } from "./plan.js";
import { reduceArray, scanArray } from "./totals.js";
import { bvhReport, bvhReportSize, workgroupIndexWgsl } from "./upsweep_planner.js";

/**
 * Upsweep on one device.
 *
 * Each operation checks its options, compiles on first use, and resolves to a {@link Plan}. It rejects with an
 * `UpsweepError`, and leaves no error on the device. Once the device is lost, every call rejects and says so.
 */
export class Upsweep {
  readonly #engine: Engine;

  /**
   * Probes the device, and takes the tuned path if its subgroups behave, unless it is to be `portable`. It
   * rejects a device that would give wrong results on either path.
   */
  static async create(device: GPUDevice, options?: { portable?: boolean }): Promise<Upsweep> {
    const { portable } = optionsAmong(["portable"], options);
    return new Upsweep(await Engine.create(device, Boolean(portable)));
  }

  private constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Both give the same results, float rounding apart. See `requirements` for the tuned one. */
  get path(): "portable" | "tuned" {
    return this.#engine.planner.isTuned ? "tuned" : "portable";
  }

  /**
   * Destroys every plan that it made, and forgets its kernels. Calls that are still in flight reject. The device
   * and the operands stay as they are.
   */
  destroy(): void {
    this.#engine.destroy();
  }

  /** The bytes of `scratch` that an operation needs. It neither compiles nor allocates. */
  scratchSize<Name extends keyof Operations>(operation: Name, options: Operations[Name]): number {
    return this.#engine.scratchSize(operation, options);
  }

  /** A stable sort of keys, and of any values with them. It works in place unless it has outputs. */
  sort(options: Operations["sort"]): Promise<Plan> {
    return this.#engine.plan("sort", options);
  }

  /** The indices that put the keys in order. The keys stay as they are, unless they are its `output`. */
  argsort(options: Operations["argsort"]): Promise<Plan> {
    return this.#engine.plan("argsort", options);
  }

  /** A stable sort of records that start with their key. */
  sortRecords(options: Operations["sortRecords"]): Promise<Plan> {
    return this.#engine.plan("sortRecords", options);
  }

  /** Sets `output[i]` to `values[indices[i]]`. */
  gather(options: Operations["gather"]): Promise<Plan> {
    return this.#engine.plan("gather", options);
  }

  /** Where the run of each key starts and ends among sorted keys. */
  keyRanges(options: Operations["keyRanges"]): Promise<Plan> {
    return this.#engine.plan("keyRanges", options);
  }

  /** A prefix scan: exclusive sums in place, unless the options say otherwise. */
  scan(options: Operations["scan"]): Promise<Plan> {
    return this.#engine.plan("scan", options);
  }

  /** Combines the input, or each of its rows, columns, segments or runs of keys. */
  reduce(options: Operations["reduce"]): Promise<Plan> {
    return this.#engine.plan("reduce", options);
  }

  /** The `u32` index of the lowest element within each line. A NaN beats every number. */
  argmin(options: Operations["argmin"]): Promise<Plan> {
    return this.#engine.plan("argmin", options);
  }

  /** The same for the highest. */
  argmax(options: Operations["argmax"]): Promise<Plan> {
    return this.#engine.plan("argmax", options);
  }

  /** The lowest and then the highest of each component, which for points is their bounding box. */
  minMax(options: Operations["minMax"]): Promise<Plan> {
    return this.#engine.plan("minMax", options);
  }

  /** Keeps the values that have a flag or meet a predicate, in their order. */
  select(options: Operations["select"]): Promise<Plan> {
    return this.#engine.plan("select", options);
  }

  /** Writes those values and then the others. */
  partition(options: Operations["partition"]): Promise<Plan> {
    return this.#engine.plan("partition", options);
  }

  /** Lists their `u32` indices. */
  selectIndices(options: Operations["selectIndices"]): Promise<Plan> {
    return this.#engine.plan("selectIndices", options);
  }

  /** Keeps one of each run of equal values. */
  unique(options: Operations["unique"]): Promise<Plan> {
    return this.#engine.plan("unique", options);
  }

  /** The same, with the length of each run. */
  runLengths(options: Operations["runLengths"]): Promise<Plan> {
    return this.#engine.plan("runLengths", options);
  }

  /** Gives each value the `u32` number of its run, from 0. */
  runNumbers(options: Operations["runNumbers"]): Promise<Plan> {
    return this.#engine.plan("runNumbers", options);
  }

  /** Writes each index of `counts` to `owners` as often as its count says. All are `u32`. */
  expand(options: Operations["expand"]): Promise<Plan> {
    return this.#engine.plan("expand", options);
  }

  /** Turns a count into the arguments of `dispatchWorkgroupsIndirect`, as a 2-D grid if need be. */
  dispatchArguments(options: Operations["dispatchArguments"]): Promise<Plan> {
    return this.#engine.plan("dispatchArguments", options);
  }

  /** The `k` largest keys of each line, the largest first. */
  topK(options: Operations["topK"]): Promise<Plan> {
    return this.#engine.plan("topK", options);
  }

  /** The `k`-th smallest key of each line. */
  kthSmallest(options: Operations["kthSmallest"]): Promise<Plan> {
    return this.#engine.plan("kthSmallest", options);
  }

  /** The `k`-th largest. */
  kthLargest(options: Operations["kthLargest"]): Promise<Plan> {
    return this.#engine.plan("kthLargest", options);
  }

  /** The median of each line: of an even number of keys, the lower middle one. That of a line with a NaN is NaN. */
  median(options: Operations["median"]): Promise<Plan> {
    return this.#engine.plan("median", options);
  }

  /** The keys at `floor(fraction * (n - 1))` in each line's order. Those of a line with a NaN are NaN. */
  quantiles(options: Operations["quantiles"]): Promise<Plan> {
    return this.#engine.plan("quantiles", options);
  }

  /** Draws a token from each row of logits. The settings and the random numbers are read on each run. */
  sample(options: Operations["sample"]): Promise<Plan> {
    return this.#engine.plan("sample", options);
  }

  /** Counts the values in each bin. Values outside them all, and NaN, are left out. */
  histogram(options: Operations["histogram"]): Promise<Plan> {
    return this.#engine.plan("histogram", options);
  }

  /** For each probe, how many of the sorted keys order before it. */
  lowerBounds(options: Operations["lowerBounds"]): Promise<Plan> {
    return this.#engine.plan("lowerBounds", options);
  }

  /** The same, but the keys that equal it count too. */
  upperBounds(options: Operations["upperBounds"]): Promise<Plan> {
    return this.#engine.plan("upperBounds", options);
  }

  /** A stable merge of two sorted arrays. Of equal keys, those of `a` come first. */
  merge(options: Operations["merge"]): Promise<Plan> {
    return this.#engine.plan("merge", options);
  }

  /** ONNX's ScatterND or ScatterElements. It works in place unless it has an output. */
  scatterNd(options: Operations["scatterNd"]): Promise<Plan> {
    return this.#engine.plan("scatterNd", options);
  }

  /** ONNX's GatherND or GatherElements. */
  gatherNd(options: Operations["gatherNd"]): Promise<Plan> {
    return this.#engine.plan("gatherNd", options);
  }

  /** Walks a BVH, and writes a report of its quality and faults. */
  inspectBvh(options: Operations["inspectBvh"]): Promise<Plan> {
    return this.#engine.plan("inspectBvh", options);
  }

  /** The bytes that `inspectBvh` writes. */
  get bvhReportSize(): number {
    return bvhReportSize();
  }

  /** Decodes those bytes. */
  bvhReport(bytes: ArrayBufferView): BvhReport {
    return checked(() => bvhReport(bytes));
  }

  /** WGSL that defines `upsweep_workgroup_index(workgroup_id, num_workgroups)`, for the grid of `dispatchArguments`. */
  get workgroupIndexWgsl(): string {
    return workgroupIndexWgsl();
  }

  /** The WGSL of a kernel together with the workgroup collectives that it calls, for `createShaderModule`. */
  shader(options: ShaderOptions): Promise<string> {
    return this.#engine.shader(options);
  }

  /**
   * Runs any operation once, with typed arrays in place of buffers. It copies them up at once, and when all
   * has succeeded it fills those that the operation writes.
   *
   * A type that the options leave out is that of the array's class, and an array of the wrong class is refused.
   * So is an index of `scatterNd` or `gatherNd` that is out of range, unless `clamp` or `status` is given.
   */
  run<Name extends keyof Operations>(operation: Name, options: RunOptions<Name>): Promise<void> {
    return this.#engine.run(operation, options);
  }

  /** A sorted copy. Unless the options name another order, floats lie as `toSorted()` leaves them. */
  async sortArray<A extends NumberArray>(keys: A, options?: HelperOptions<"sort">): Promise<A> {
    const [sorted, chosen] = [like("keys", keys), helperOptions("sort", options)];
    if (chosen.numeric === undefined && !chosen.totalOrder && chosen.bits === undefined) {
      // `toSorted()` puts -0 before +0, as the total order does, but every NaN last whatever its sign.
      clearSignsOfNaNs(sorted, chosen.type);
      chosen.totalOrder = true;
    }
    await this.#engine.run("sort", { ...chosen, keys: sorted });
    return sorted;
  }

  /** The indices that put `keys` in order. */
  async argsortArray(keys: NumberArray, options?: HelperOptions<"argsort">): Promise<Uint32Array> {
    classOf("keys", keys);
    const indices = new Uint32Array(keys.length);
    await this.#engine.run("argsort", { ...helperOptions("argsort", options), keys, indices });
    return indices;
  }

  /**
   * The prefixes of `input`: exclusive sums, unless the options say otherwise. It rejects if a sum or a product
   * of integers does not fit their class.
   */
  async scanArray<A extends NumberArray>(input: A, options?: HelperOptions<"scan">): Promise<A> {
    return scanArray(this.#engine, input as A & Elements, helperOptions("scan", options));
  }

  /**
   * All of `input` combined: its sum, unless the options say otherwise. A sum of integers does not wrap, and a
   * product of integers that does not fit their class is rejected.
   */
  async reduceArray<A extends NumberArray & ArrayLike<number | bigint>>(
    input: A,
    options?: HelperOptions<"reduce">,
  ): Promise<A[number]> {
    return reduceArray(this.#engine, input, helperOptions("reduce", options));
  }

  /** The `values` for which a WGSL `fn predicate` holds, or whose flag is not zero. */
  async selectArray<A extends NumberArray & { slice(start: number, end: number): A }>(
    values: A,
    by: string | Uint32Array | Uint8Array,
  ): Promise<A> {
    const [output, kept] = [like("values", values, values?.length), new Uint32Array(1)];
    if (typeof by !== "string" && !maybeClassOf(by)) {
      throw refusal("by", `is ${shown(by)}: make it WGSL that defines \`fn predicate\`, or a typed array of flags`);
    }
    const criterion = typeof by === "string" ? { predicate: by } : { flags: by };
    await this.#engine.run("select", { ...criterion, values, output, kept });
    return output.slice(0, kept[0]!);
  }

  /** The `k` largest of `input`, the largest first, and their indices. */
  async topKArray<A extends NumberArray>(
    input: A,
    k: number,
    options?: HelperOptions<"topK">,
  ): Promise<{ values: A; indices: Uint32Array }> {
    const length = room(k, input?.length);
    const results = { values: like("input", input, length), indices: new Uint32Array(length) };
    await this.#engine.run("topK", { ...helperOptions("topK", options), input, k, ...results });
    return results;
  }

  /**
   * The counts of `input` in a number of bins, or between edges. As in NumPy, the last bin also holds its upper
   * edge. Without a `range`, bins of floats cover the finite values, and each integer is its own bin.
   */
  async histogramArray(
    input: NumberArray,
    bins: number | ArrayLike<number>,
    options?: HelperOptions<"histogram">,
  ): Promise<Uint32Array> {
    return histogramArray(this.#engine, input, bins, helperOptions("histogram", options));
  }
}
