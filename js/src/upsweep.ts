// The public class `Upsweep`. Each operation's method only passes its name and its options to the `Engine`.

import { classOf, newArrayLike, safeLength, type Elements } from "./arrays.js";
import type { BvhReport } from "./bvh-report.js";
import type { Checked, Planned, RunOptions, SizingOptions } from "./checked.js";
import { lengthAs, typeOf, type ArrayClass, type ArrayOf, type TypeOf } from "./element-types.js";
import { Engine } from "./engine.js";
import { UpsweepError, upsweepError } from "./errors.js";
import { clearSignsOfNaNs } from "./floats.js";
import { bvhReport, bvhReportSize, workgroupIndexWgsl } from "./generated/glue.js";
import { allocate, temporary, type GpuArray, type TemporaryArray } from "./gpu-array.js";
import { helperOptions, optionsAmong, type HelperOptions } from "./helper-options.js";
import { histogramArray } from "./histogram.js";
import type { Fresh, NumberArray, Part, Slice } from "./operands.js";
import type { ArrayType, BvhWalksOptions, Operations, ShaderOptions } from "./operations.js";
import { missingPiece } from "./pieces.js";
import type { Plan } from "./plan.js";
import { selectArray } from "./select.js";
import { reduceArray, scanArray } from "./totals.js";

/**
 * GPU primitives on one `GPUDevice`. Get an instance from {@link Upsweep.create}.
 *
 * Each operation validates its options, compiles its kernels on first use, and resolves to a {@link Plan} that you
 * record into your own encoder. To work on typed arrays instead of buffers, use {@link Upsweep.run} or a helper such
 * as {@link Upsweep.sortArray}.
 *
 * A call that fails rejects with an `UpsweepError`, and raises no error on the device. Once the device is lost, every
 * call rejects and says so.
 */
export class Upsweep {
  readonly #engine: Engine;

  /**
   * Creates an instance for `device`, after running a few small test kernels on it.
   *
   * The instance takes the faster, tuned path if the device has subgroups that pass the test, unless `portable` is
   * set. Rejects if the device would give wrong results on either path.
   */
  static async create(device: GPUDevice, options?: { portable?: boolean }): Promise<Upsweep> {
    const { portable } = optionsAmong(["portable"], options);
    return new Upsweep(await Engine.create(device, Boolean(portable)));
  }

  private constructor(engine: Engine) {
    this.#engine = engine;
  }

  /**
   * Which family of kernels this instance uses. The portable path runs on any device. The tuned path is faster, and
   * needs a device that was requested with `requirements`. Both give the same results, apart from float rounding.
   */
  get path(): "portable" | "tuned" {
    return this.#engine.planner.isTuned ? "tuned" : "portable";
  }

  /**
   * Destroys every plan that this instance made, and releases its compiled kernels. Calls that are still in flight
   * reject. Your device and your buffers are left alone.
   */
  destroy(): void {
    this.#engine.destroy();
  }

  /**
   * Downloads the code of `operations` now, and not when they are first used. Use it before going offline, or before
   * {@link Upsweep.scratchSize}.
   */
  load(...operations: (keyof Operations)[]): Promise<void> {
    return this.#engine.load(operations);
  }

  /**
   * The number of bytes of `scratch` that `operation` needs with these options. Nothing is compiled or allocated.
   *
   * The number is exact once the operation's code is there, so first await {@link Upsweep.load}. Until then it is an
   * estimate, and a plan that needs more than that allocates its own scratch.
   */
  scratchSize<Name extends keyof Operations, Operator extends string = string>(
    operation: Name,
    options: Checked<SizingOptions<Name>, Operator>,
  ): number {
    return this.#engine.scratchSize(operation, options);
  }

  /**
   * Compiles every kernel that `operation` needs with these options, at the size of its operands and at any smaller
   * one, so that a later plan does not wait for the compiler. Arrays from {@link Upsweep.temporary} may stand for
   * operands that do not exist yet.
   */
  warmUp<Name extends keyof Operations, Operator extends string = string>(
    operation: Name,
    options: Checked<SizingOptions<Name>, Operator>,
  ): Promise<void> {
    return this.#engine.warmUp(operation, options);
  }

  /** Makes an array on the GPU with a copy of `data`, whose class gives the type unless `type` does. */
  upload<A extends NumberArray>(data: A): Promise<GpuArray<TypeOf<A>>>;
  upload<const T extends ArrayType>(data: NumberArray, type: T): Promise<GpuArray<T>>;
  upload(data: NumberArray, type?: ArrayType): Promise<GpuArray> {
    return this.#engine.allocate((device) => {
      const chosen = type ?? typeOf("data", data);
      return allocate(device, chosen, lengthAs(chosen, data), { data });
    });
  }

  /** Makes an array on the GPU of `length` zeros. */
  zeros<const T extends ArrayType>(type: T, length: number): Promise<GpuArray<T>> {
    return this.#engine.allocate((device) => allocate(device, type, length, {}));
  }

  /**
   * Makes an array on the GPU with room for `length` elements, and a count that starts at zero. An operation that
   * writes the array sets the count, and one that reads it takes only that many elements.
   */
  withCapacity<const T extends ArrayType>(type: T, length: number): Promise<GpuArray<T>> {
    return this.#engine.allocate((device) => allocate(device, type, length, { hasCount: true }));
  }

  /**
   * Names an array that has no memory of its own. Between the steps of a {@link Upsweep.sequence} it exists only while
   * the plan runs, and has the count of the latest step that wrote it.
   */
  temporary<const T extends ArrayType>(type: T, length: number): TemporaryArray<T> {
    return temporary(type, length);
  }

  /**
   * Resolves to a copy of the live elements of an array, or of any buffer with `COPY_SRC` or `STORAGE` usage, after the
   * commands that you have submitted. For a buffer, name the type of its elements or a class of typed arrays.
   */
  read<T extends ArrayType>(source: Part & { type: T }): Promise<ArrayOf<T>>;
  read<const T extends ArrayType>(source: Slice, type: T): Promise<ArrayOf<T>>;
  read<A extends ArrayBufferView>(source: Slice, type: ArrayClass<A>): Promise<Fresh<A>>;
  read(source: Slice, type?: unknown): Promise<ArrayBufferView> {
    return this.#engine.read(source, type);
  }

  /**
   * Plans many operations as one plan, which runs them in order in one compute pass. Temporary arrays and scratch that
   * are not needed at the same time share memory.
   */
  sequence(options: Operations["sequence"]): Promise<Plan> {
    return this.#engine.plan("sequence", options);
  }

  /** Plans a WGSL function of your own, which sets element `i` of each output from element `i` of the inputs. */
  transform(options: Operations["transform"]): Promise<Plan> {
    return this.#engine.plan("transform", options);
  }

  /** Plans a compute shader of your own, which can follow the counts of arrays and be a step of a sequence. */
  kernel(options: Operations["kernel"]): Promise<Plan> {
    return this.#engine.plan("kernel", options);
  }

  /** Plans a kernel that sets all the bytes of an array to zero, for a later step of a sequence that adds to it. */
  fillWithZeros(options: Operations["fillWithZeros"]): Promise<Plan> {
    return this.#engine.plan("fillWithZeros", options);
  }

  /** Plans a stable sort of keys, and of any values with them. It sorts in place, unless outputs are given. */
  sort(options: Planned<Operations["sort"]>): Promise<Plan> {
    return this.#engine.plan("sort", options);
  }

  /** Plans an argsort, which writes the indices that put the keys in order. Equal keys keep their input order. */
  argsort(options: Planned<Operations["argsort"]>): Promise<Plan> {
    return this.#engine.plan("argsort", options);
  }

  /** Plans a stable sort of records, each of which is a key followed by a value. */
  sortRecords(options: Planned<Operations["sortRecords"]>): Promise<Plan> {
    return this.#engine.plan("sortRecords", options);
  }

  /** Plans a gather, which sets `output[i]` to `values[indices[i]]`. */
  gather(options: Planned<Operations["gather"]>): Promise<Plan> {
    return this.#engine.plan("gather", options);
  }

  /** Plans a table that gives, for each key from 0 on, where its run starts and ends in an array of sorted keys. */
  keyRanges(options: Planned<Operations["keyRanges"]>): Promise<Plan> {
    return this.#engine.plan("keyRanges", options);
  }

  /** Plans a prefix scan. By default it computes exclusive sums in place. */
  scan<Operator extends string = string>(options: Checked<Planned<Operations["scan"]>, Operator>): Promise<Plan> {
    return this.#engine.plan("scan", options);
  }

  /**
   * Plans a reduction, by default a sum, of the input or of each of its rows, columns, segments or runs of equal
   * keys.
   */
  reduce<Operator extends string = string>(options: Checked<Planned<Operations["reduce"]>, Operator>): Promise<Plan> {
    return this.#engine.plan("reduce", options);
  }

  /**
   * Plans a search for the index of the lowest element, in the whole input or within each row, column, segment or run
   * of equal keys. As in NumPy, a NaN wins over every number.
   */
  argmin(options: Planned<Operations["argmin"]>): Promise<Plan> {
    return this.#engine.plan("argmin", options);
  }

  /**
   * Plans a search for the index of the highest element, in the whole input or within each row, column, segment or
   * run of equal keys. As in NumPy, a NaN wins over every number.
   */
  argmax(options: Planned<Operations["argmax"]>): Promise<Plan> {
    return this.#engine.plan("argmax", options);
  }

  /**
   * Plans a search for the minimum and the maximum. It writes the minimum of each component, and then the maximum of
   * each, which for points is their bounding box.
   */
  minMax(options: Planned<Operations["minMax"]>): Promise<Plan> {
    return this.#engine.plan("minMax", options);
  }

  /** Plans a stream compaction, which keeps the values whose flag is set or that meet a predicate, in their order. */
  select(options: Planned<Operations["select"]>): Promise<Plan> {
    return this.#engine.plan("select", options);
  }

  /**
   * Plans a stable partition. It writes the values whose flag is set or that meet a predicate, and then all the
   * others. `output` must be as long as `values`.
   */
  partition(options: Planned<Operations["partition"]>): Promise<Plan> {
    return this.#engine.plan("partition", options);
  }

  /** Plans a list of the `u32` indices of the flags that are set, or of the values that meet a predicate. */
  selectIndices(options: Planned<Operations["selectIndices"]>): Promise<Plan> {
    return this.#engine.plan("selectIndices", options);
  }

  /** Plans a compaction that keeps one value, the last, from each run of equal neighbours. */
  unique(options: Planned<Operations["unique"]>): Promise<Plan> {
    return this.#engine.plan("unique", options);
  }

  /** Plans a run-length encoding, which writes the value and the length of each run of equal neighbours. */
  runLengths(options: Planned<Operations["runLengths"]>): Promise<Plan> {
    return this.#engine.plan("runLengths", options);
  }

  /** Plans a numbering of the runs of equal neighbours: each value gets the `u32` number of its run, from 0. */
  runNumbers(options: Planned<Operations["runNumbers"]>): Promise<Plan> {
    return this.#engine.plan("runNumbers", options);
  }

  /**
   * Plans an expansion, which writes each index `i` to `owners`, `counts[i]` times. For example, the counts `[2, 0,
   * 1]` give the owners `[0, 0, 2]`.
   */
  expand(options: Planned<Operations["expand"]>): Promise<Plan> {
    return this.#engine.plan("expand", options);
  }

  /**
   * Plans a kernel that turns a count into arguments for `dispatchWorkgroupsIndirect`. If the workgroups do not fit
   * one dimension, it writes a 2-D grid, which `workgroupIndexWgsl` turns back into one index.
   */
  dispatchArguments(options: Planned<Operations["dispatchArguments"]>): Promise<Plan> {
    return this.#engine.plan("dispatchArguments", options);
  }

  /**
   * Plans a search for the `k` largest keys and their indices, the largest first, in the input or in each row or
   * column.
   */
  topK(options: Planned<Operations["topK"]>): Promise<Plan> {
    return this.#engine.plan("topK", options);
  }

  /** Plans a search for the `k`-th smallest key, in the input or in each row or column. */
  kthSmallest(options: Planned<Operations["kthSmallest"]>): Promise<Plan> {
    return this.#engine.plan("kthSmallest", options);
  }

  /** Plans a search for the `k`-th largest key, in the input or in each row or column. */
  kthLargest(options: Planned<Operations["kthLargest"]>): Promise<Plan> {
    return this.#engine.plan("kthLargest", options);
  }

  /**
   * Plans a search for the median, in the input or in each row or column. For an even number of keys, it is the lower
   * of the two middle ones, unless `method` is given. If there is a NaN among the keys, the median is NaN, unless
   * `totalOrder` is set.
   */
  median(options: Planned<Operations["median"]>): Promise<Plan> {
    return this.#engine.plan("median", options);
  }

  /**
   * Plans a search for quantiles, in the input or in each row or column. Among `n` sorted keys, a quantile is the one
   * at `floor(fraction * (n - 1))`, unless `method` is given. If there is a NaN among the keys, every quantile is NaN,
   * unless `totalOrder` is set.
   */
  quantiles(options: Planned<Operations["quantiles"]>): Promise<Plan> {
    return this.#engine.plan("quantiles", options);
  }

  /**
   * Plans a draw of one token from each row of logits, with temperature, top-k, top-p and min-p. Every run advances
   * the `seed`, so one plan serves every token.
   */
  sample(options: Planned<Operations["sample"]>): Promise<Plan> {
    return this.#engine.plan("sample", options);
  }

  /** Plans a histogram. NaN, and values that fall outside every bin, are not counted. */
  histogram(options: Planned<Operations["histogram"]>): Promise<Plan> {
    return this.#engine.plan("histogram", options);
  }

  /** Plans a binary search like C++'s `lower_bound`: for each probe, the number of sorted keys that come before it. */
  lowerBounds(options: Planned<Operations["lowerBounds"]>): Promise<Plan> {
    return this.#engine.plan("lowerBounds", options);
  }

  /**
   * Plans a binary search like C++'s `upper_bound`: for each probe, the number of sorted keys that come before it or
   * equal it.
   */
  upperBounds(options: Planned<Operations["upperBounds"]>): Promise<Plan> {
    return this.#engine.plan("upperBounds", options);
  }

  /** Plans a stable merge of two sorted arrays. Among equal keys, the keys of `a` come first. */
  merge(options: Planned<Operations["merge"]>): Promise<Plan> {
    return this.#engine.plan("merge", options);
  }

  /** Plans a grouping of unsorted rows, which gives the rows that have equal keys the same number. */
  group(options: Operations["group"]): Promise<Plan> {
    return this.#engine.plan("group", options);
  }

  /** Plans each group's sum, mean, minimum, maximum or count, of any number of columns. */
  groupTotals(options: Operations["groupTotals"]): Promise<Plan> {
    return this.#engine.plan("groupTotals", options);
  }

  /** Plans a join, which writes every pair of rows whose keys are equal, by left row and then by right row. */
  innerJoin(options: Operations["innerJoin"]): Promise<Plan> {
    return this.#engine.plan("innerJoin", options);
  }

  /** Plans a join in which a left row without a match also gets a pair, whose right row is `0xffffffff`. */
  leftJoin(options: Operations["leftJoin"]): Promise<Plan> {
    return this.#engine.plan("leftJoin", options);
  }

  /** Plans a stable argsort of a table's rows by several columns, with nulls last. */
  argsortTable(options: Operations["argsortTable"]): Promise<Plan> {
    return this.#engine.plan("argsortTable", options);
  }

  /** Plans ONNX's ScatterND or, with `elements`, ScatterElements. It works in place, unless an `output` is given. */
  scatterNd(options: Planned<Operations["scatterNd"]>): Promise<Plan> {
    return this.#engine.plan("scatterNd", options);
  }

  /** Plans ONNX's GatherND or, with `elements`, GatherElements. */
  gatherNd(options: Planned<Operations["gatherNd"]>): Promise<Plan> {
    return this.#engine.plan("gatherNd", options);
  }

  /**
   * Plans the build of a bounding volume hierarchy over triangles, boxes or points. Any input gives a sound tree of at
   * most 64 levels, and the same input always gives the same tree.
   */
  buildBvh(options: Operations["buildBvh"]): Promise<Plan> {
    return this.#engine.plan("buildBvh", options);
  }

  /**
   * Plans an update of a tree's boxes after its primitives have moved. A refit is quicker than a build, but keeps the
   * tree's shape, so queries get slower as the primitives drift from their neighbours.
   */
  refitBvh(options: Operations["refitBvh"]): Promise<Plan> {
    return this.#engine.plan("refitBvh", options);
  }

  /** Plans a cast of rays, each of which finds its closest hit on either side of a triangle. It is watertight. */
  closestHits(options: Operations["closestHits"]): Promise<Plan> {
    return this.#engine.plan("closestHits", options);
  }

  /** Plans a cast of rays, each of which stops at the first hit that it meets, which is all that a shadow needs. */
  anyHits(options: Operations["anyHits"]): Promise<Plan> {
    return this.#engine.plan("anyHits", options);
  }

  /** Plans a search for the point of a mesh that is closest to each of some points. */
  closestPoints(options: Operations["closestPoints"]): Promise<Plan> {
    return this.#engine.plan("closestPoints", options);
  }

  /** Plans a search for the `k` nearest primitives to each point. Ties go to the lower index. */
  nearest(options: Operations["nearest"]): Promise<Plan> {
    return this.#engine.plan("nearest", options);
  }

  /** Plans a list, for each point, of the primitives within a radius. */
  withinRadius(options: Operations["withinRadius"]): Promise<Plan> {
    return this.#engine.plan("withinRadius", options);
  }

  /** Plans a list, for each region, of the primitives whose boxes overlap or touch its box. */
  overlaps(options: Operations["overlaps"]): Promise<Plan> {
    return this.#engine.plan("overlaps", options);
  }

  /** Plans a list of every pair of a tree's primitives whose boxes overlap or touch, for a broad phase. */
  overlappingPairs(options: Operations["overlappingPairs"]): Promise<Plan> {
    return this.#engine.plan("overlappingPairs", options);
  }

  /**
   * Resolves to WGSL that walks a tree with your own test of a primitive. Append it to your shader. It also defines
   * `UpsBvhNode`, `UpsBvhRay`, `UpsBvhFound`, `UPS_BVH_NONE` and the tests of a triangle.
   */
  bvhWalks(options: BvhWalksOptions): Promise<string> {
    return this.#engine.bvhWalks(options);
  }

  /** Plans a walk of a bounding volume hierarchy, which writes a report of its quality and its faults. */
  inspectBvh(options: Planned<Operations["inspectBvh"]>): Promise<Plan> {
    return this.#engine.plan("inspectBvh", options);
  }

  /** The size in bytes of the report that `inspectBvh` writes. */
  get bvhReportSize(): number {
    return bvhReportSize();
  }

  /** Decodes the report that `inspectBvh` wrote, once you have read its bytes back. */
  bvhReport(bytes: ArrayBufferView): BvhReport {
    try {
      return bvhReport(bytes);
    } catch (fault) {
      if (missingPiece(fault) === undefined) throw upsweepError(fault);
      throw new UpsweepError('the decoder comes with `inspectBvh`: plan that first, or await `load("inspectBvh")`');
    }
  }

  /**
   * WGSL to include in a kernel that you launch with `dispatchArguments`. It defines
   * `upsweep_workgroup_index(workgroup_id, num_workgroups)`, which gives the workgroup's index in the 2-D grid.
   */
  get workgroupIndexWgsl(): string {
    return workgroupIndexWgsl();
  }

  /** Joins your kernel with the workgroup collectives that it calls, and resolves to WGSL for `createShaderModule`. */
  shader(options: ShaderOptions): Promise<string> {
    return this.#engine.shader(options);
  }

  /**
   * Runs any operation once, with typed arrays in place of some or all of the buffers. The arrays are copied to the
   * GPU at once. The ones that the operation writes are filled only when everything has succeeded.
   *
   * If the options leave out a type, the class of the array gives it. Rejects if an array has the wrong class. Also
   * rejects if an index of `scatterNd` or `gatherNd` is out of range, unless `clamp` or `status` is given.
   */
  run<Name extends keyof Operations, Operator extends string = string>(
    operation: Name,
    options: Checked<RunOptions<Name>, Operator>,
  ): Promise<void> {
    return this.#engine.run(operation, options);
  }

  /**
   * Resolves to a sorted copy of `keys`. Unless the options name another order, floats are ordered as by
   * `toSorted()`.
   */
  async sortArray<A extends NumberArray>(keys: A, options?: HelperOptions<"sort">): Promise<Fresh<A>> {
    const [sorted, chosen] = [newArrayLike("keys", keys), helperOptions("sort", options)];
    if (chosen.numeric === undefined && !chosen.totalOrder && chosen.bits === undefined) {
      // `toSorted()` puts -0 before +0, as the total order does, but every NaN last whatever its sign.
      clearSignsOfNaNs(sorted, chosen.type);
      chosen.totalOrder = true;
    }
    await this.#engine.run("sort", { ...chosen, keys: sorted });
    return sorted as Fresh<A>;
  }

  /** Resolves to the indices that put `keys` in order. Equal keys keep their input order. */
  async argsortArray(keys: NumberArray, options?: HelperOptions<"argsort">): Promise<Fresh<Uint32Array>> {
    classOf("keys", keys);
    const indices = new Uint32Array(keys.length);
    await this.#engine.run("argsort", { ...helperOptions("argsort", options), keys, indices });
    return indices;
  }

  /**
   * Resolves to a prefix scan of `input`, by default its exclusive sums. Rejects if a sum or a product of integers
   * overflows the array's class.
   */
  async scanArray<A extends NumberArray, Operator extends string = string>(
    input: A,
    options?: Checked<HelperOptions<"scan">, Operator>,
  ): Promise<Fresh<A>> {
    return scanArray(this.#engine, input as Fresh<A> & Elements, helperOptions("scan", options));
  }

  /**
   * Resolves to all the elements of `input` combined, by default their sum. A sum of integers does not wrap. Rejects
   * if a product of integers overflows the array's class.
   */
  async reduceArray<A extends NumberArray & ArrayLike<number | bigint>, Operator extends string = string>(
    input: A,
    options?: Checked<HelperOptions<"reduce">, Operator>,
  ): Promise<A[number]> {
    return reduceArray(this.#engine, input, helperOptions("reduce", options));
  }

  /**
   * Resolves to the selected `values`, in their order. `by` is either WGSL that defines `fn predicate(x: T) -> bool`,
   * or an array with a flag for each value, which selects the value unless it is zero. In WGSL, an integer of 8 or 16
   * bits is a `u32` or an `i32`, and a number of 64 bits is a `vec2u`.
   */
  async selectArray<A extends NumberArray & { slice(start: number, end: number): A }>(
    values: A,
    by: string | NumberArray,
  ): Promise<Fresh<A>> {
    return (await selectArray(this.#engine, values, by)) as Fresh<A>;
  }

  /** Resolves to the `k` largest elements of `input`, the largest first, and their indices. */
  async topKArray<A extends NumberArray>(
    input: A,
    k: number,
    options?: HelperOptions<"topK">,
  ): Promise<{ values: Fresh<A>; indices: Fresh<Uint32Array> }> {
    const length = safeLength(k, input?.length);
    const results = { values: newArrayLike("input", input as Fresh<A>, length), indices: new Uint32Array(length) };
    await this.#engine.run("topK", { ...helperOptions("topK", options), input, k, ...results });
    return results;
  }

  /**
   * Resolves to a histogram of `input`. `bins` is the number of bins, or a list of their edges. As in NumPy, the last
   * bin also includes its upper edge.
   *
   * Without a `range`, a number of bins covers floats from the lowest finite value to the highest, whereas the
   * integer `i` falls in bin `i`.
   */
  async histogramArray(
    input: NumberArray,
    bins: number | ArrayLike<number>,
    options?: HelperOptions<"histogram">,
  ): Promise<Fresh<Uint32Array>> {
    return histogramArray(this.#engine, input, bins, helperOptions("histogram", options));
  }
}
