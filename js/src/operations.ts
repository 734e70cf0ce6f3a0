// Each operation's options. `M` is what holds an operand: a `GPUBuffer`, or for `run` a typed array too.

import type { Count, ElementType, NumberType, Slice, SortKeyType, Tensor } from "./operands.js";

interface Labelled {
  /** Names its pass, or its group within the caller's, and its buffers in profilers. */
  label?: string;
}

interface Common<M> extends Labelled {
  /** Takes only the first `count` elements. Nothing past them is written. */
  count?: Count<M>;
  /** At least `scratchSize` bytes to use instead of allocating. Any number of plans can share them. */
  scratch?: Slice<M>;
}

interface Lines {
  /** Takes each run of this many elements alone. */
  rows?: number;
  /** Takes the input as a row-major `[outer, length, inner]` tensor, and works along its middle axis. */
  axis?: readonly [number, number, number];
}

interface Segments<M> {
  /** `u32` offsets: takes each of the segments from `offsets[i]` up to `offsets[i + 1]` alone. */
  segments?: Slice<M>;
  /** The same by pairs of a `u32` start and end, in any order and with gaps. */
  ranges?: Slice<M>;
  /** The same with the starts and the `ends` apart. */
  starts?: Slice<M>;
  ends?: Slice<M>;
}

interface Ordered {
  type: SortKeyType;
  /**
   * Orders floats as NumPy does: -0 equals +0, and every NaN is the highest key. This is the default, except with
   * `bits`. `false` means `totalOrder`.
   */
  numeric?: boolean;
  /** Orders floats by IEEE 754's total order: -0 before +0, and a NaN first if its sign is set and else last. */
  totalOrder?: boolean;
}

interface Directed extends Ordered {
  /** The highest key comes first. Equal keys still keep their order. */
  descending?: boolean;
}

interface Sorting<M> extends Common<M>, Lines, Segments<M>, Directed {
  /** Compares only the bits from the first of these up to the second, in the total order unless `numeric` is set. */
  bits?: readonly [number, number];
  /** Gets the sorted keys, or records, and the input stays as it is. */
  output?: Slice<M>;
}

export interface SortOptions<M = GPUBuffer> extends Sorting<M> {
  keys: Slice<M>;
  /** Each moves with its key. */
  values?: Slice<M>;
  /** `"u32"` by default, or in `run` the type of the typed array. */
  valueType?: ElementType;
  /** Gets the values, and `values` stays as it is. */
  outputValues?: Slice<M>;
}

export interface ArgsortOptions<M = GPUBuffer> extends Sorting<M> {
  keys: Slice<M>;
  /** Gets the `u32` index of the first key in order, then that of the second, and so on. */
  indices: Slice<M>;
  /** Counts the indices from the start of their row, or along their axis. */
  indicesInLine?: boolean;
}

export interface SortRecordsOptions<M = GPUBuffer> extends Sorting<M> {
  /** In each, a value directly follows the key. */
  records: Slice<M>;
  /** `"u32"` by default, or in `run` the type of the typed array. */
  valueType?: ElementType;
}

export interface GatherOptions<M = GPUBuffer> extends Common<M> {
  /** `"u32"` by default, or in `run` the type of the typed array. */
  type?: ElementType;
  values: Slice<M>;
  /** `u32`. An index past the values gives an element of zeros. */
  indices: Slice<M>;
  output: Slice<M>;
}

export interface KeyRangesOptions<M = GPUBuffer> extends Common<M> {
  type: "u32" | "u64";
  /** In ascending order. */
  keys: Slice<M>;
  /** Gets a `u32` start and end for each key from 0 on, as far as it has room. */
  ranges: Slice<M>;
  /** Takes the number in these bits as the key. */
  bits?: readonly [number, number];
}

interface Combining<M> extends Common<M>, Lines {
  /** That of the results, and without a `map` that of the input. */
  type: ElementType;
  input: Slice<M>;
  /** `"sum"` by default. Or WGSL that defines `fn identity() -> T` and an associative `fn combine(a: T, b: T) -> T`. */
  operator?: "sum" | "product" | "min" | "max" | (string & {});
  /** Starts each line from this, instead of the identity. A typed array holds one element. */
  initial?: number | bigint | ArrayBufferView;
  /** WGSL that defines `fn map(x: E, index: u32, parameters: P) -> T`, which may leave out the last one or two. */
  map?: string;
  /** The `E` of the map, which is `type` by default. */
  inputType?: ElementType;
  /** The `P` of the map, which is read on each run. */
  parameters?: Slice<M>;
}

interface Keyed<M> {
  /** Takes each run of equal keys alone. Of floats, the zeros are equal, and so are the NaNs. */
  keys?: Slice<M>;
  /** `"u32"` by default, or in `run` the type of the typed array. */
  keyType?: ElementType;
}

interface Groups<M> extends Segments<M>, Keyed<M> {
  /** With `keys`, gets the key of each run. */
  unique?: Slice<M>;
  /** With `keys`, gets the number of runs as a `u32`, even if the outputs are too short for them. */
  runs?: Slice<M>;
  /** Makes that number at most the outputs' length. */
  clamped?: boolean;
}

export interface ScanOptions<M = GPUBuffer> extends Combining<M>, Keyed<M> {
  /** Each result includes its own element. */
  inclusive?: boolean;
  /** Gets the results, and the input stays as it is. */
  output?: Slice<M>;
  /** Gets the initial value combined with every element. Not with segments or an axis. */
  total?: Slice<M>;
  /** Scans from the last live element to the first. */
  reverse?: boolean;
  /** A segment starts wherever its `u32` is not zero. */
  heads?: Slice<M>;
  /** `u32` offsets: scans each of the segments from `offsets[i]` up to `offsets[i + 1]` alone. */
  segments?: Slice<M>;
}

export interface ReduceOptions<M = GPUBuffer> extends Combining<M>, Groups<M> {
  /** Gets one element, or one for each line. */
  total: Slice<M>;
}

interface Extremes<M> extends Common<M>, Lines, Groups<M> {
  type: NumberType;
  input: Slice<M>;
  /** Gets one result, or one for each line. */
  output: Slice<M>;
}

export interface ArgExtremeOptions<M = GPUBuffer> extends Extremes<M> {
  /** The last of equal elements wins, instead of the first. */
  last?: boolean;
  /** Writes `i64` instead of `u32`. */
  i64Indices?: boolean;
}

export interface MinMaxOptions<M = GPUBuffer> extends Extremes<M> {
  /** The numbers in each point: 1 by default. */
  components?: number;
}

interface Compacting<M> extends Common<M> {
  output: Slice<M>;
  /** Gets the number of results as a `u32`, even if the output is too short for them. */
  kept: Slice<M>;
  /** Makes that number at most the output's length, as draw arguments need. */
  clamped?: boolean;
}

interface Values<M> {
  type: ElementType;
  values: Slice<M>;
}

interface Flags<M> {
  /** Keeps the elements whose `u32` is not zero. */
  flags: Slice<M>;
  /** Each flag is a bit, the lowest of a byte first. */
  bitFlags?: boolean;
  /** Each flag is a byte, as in `run` those of a `Uint8Array` are by default. */
  byteFlags?: boolean;
}

interface Predicate<M> {
  /** WGSL that defines `fn predicate(x: T, index: u32, parameters: P) -> bool`, which may leave out the last one or two. */
  predicate: string;
  /** Its `P`, laid out as in WGSL, which is read on each run. */
  parameters?: Slice<M>;
}

export interface UniqueOptions<M = GPUBuffer> extends Compacting<M>, Values<M> {
  /** Gets the `u32` index that each result had: for a run, that of its last. */
  indices?: Slice<M>;
}

export type SelectOptions<M = GPUBuffer> = UniqueOptions<M> & (Flags<M> | Predicate<M>);

export type SelectIndicesOptions<M = GPUBuffer> = Compacting<M> & (Flags<M> | (Values<M> & Predicate<M>));

export interface RunLengthsOptions<M = GPUBuffer> extends UniqueOptions<M> {
  /** Gets the `u32` length of each run. */
  lengths: Slice<M>;
}

export interface RunNumbersOptions<M = GPUBuffer> extends Compacting<M>, Values<M> {}

export interface ExpandOptions<M = GPUBuffer> extends Common<M> {
  counts: Slice<M>;
  owners: Slice<M>;
  /** Gets the sum of the counts, even if `owners` is too short. */
  total: Slice<M>;
  /** Gets which of its owner's outputs each is, from 0. */
  ranks?: Slice<M>;
  /** Makes the total at most the length of `owners`. */
  clamped?: boolean;
}

export interface DispatchArgumentsOptions<M = GPUBuffer> extends Labelled {
  count: Count<M>;
  elementsPerWorkgroup: number;
  /** Gets three `u32`. */
  arguments: Slice<M>;
  /** Clamps the count. */
  limit?: number;
}

export interface MedianOptions<M = GPUBuffer> extends Common<M>, Lines, Ordered {
  input: Slice<M>;
  /** Gets the results of each line. */
  values: Slice<M>;
}

export interface KthOptions<M = GPUBuffer> extends MedianOptions<M> {
  /** From 1 to the length of a line. */
  k: number;
}

export interface QuantilesOptions<M = GPUBuffer> extends MedianOptions<M> {
  /** Each is from 0 to 1, and takes as long as a median. */
  fractions: readonly number[];
}

export interface TopKOptions<M = GPUBuffer> extends MedianOptions<M> {
  /** At most the length of a line. */
  k: number;
  /** Gets each result's `u32` index within its line. Ties go to the earlier one. */
  indices: Slice<M>;
  /** Takes the smallest keys, the smallest first. */
  smallest?: boolean;
  /** Leaves the results in the order of their indices. */
  unsorted?: boolean;
  /** Writes `i64` instead of `u32`. */
  i64Indices?: boolean;
}

export interface SampleOptions<M = GPUBuffer> extends Common<M> {
  type: "f32" | "f16" | "bf16";
  logits: Slice<M>;
  /** 16 bytes a row: an `f32` temperature, a `u32` top-k, an `f32` top-p and an `f32` min-p. 1, 0, 1, 0 filters nothing. */
  settings: Slice<M>;
  /** A uniformly random `u32` a row. */
  randoms: Slice<M>;
  /** Gets a `u32` a row, which is 0xffffffff if the row has nothing to draw. */
  tokens: Slice<M>;
  /** The logits in a row, at most 2^20. By default they are all one row. */
  rows?: number;
}

export interface HistogramOptions<M = GPUBuffer> extends Common<M> {
  type: "u8" | "i8" | "u16" | "i16" | "u32" | "i32" | "f16" | "bf16" | "f32";
  input: Slice<M>;
  /** Their number, or their edges, or a buffer of 32-bit edges. A bin holds its lower edge, and not its upper one. */
  bins: number | ArrayLike<number> | Slice;
  /** What a number of bins covers evenly. Without it an integer is its own bin. */
  range?: readonly [number, number];
  /** Gets `[rows, channels, bins]` counts of `u32`, or of `weightType`. */
  counts: Slice<M>;
  /** Gives each run of this many elements a histogram of its own. */
  rows?: number;
  /** Gives each of this many interleaved channels one. */
  channels?: number;
  /** What each element adds, instead of 1. They need a `weightType`. */
  weights?: Slice<M>;
  weightType?: "u32" | "i32" | "f32";
  /** Adds to what the counts hold. */
  accumulate?: boolean;
}

export interface BoundsOptions<M = GPUBuffer> extends Common<M>, Directed {
  /** As a sort with the same options leaves them. */
  keys: Slice<M>;
  /** In any order. `count` counts these. */
  probes: Slice<M>;
  /** Gets a `u32` for each probe. */
  places: Slice<M>;
  keyCount?: Count<M>;
}

export interface MergeOptions<M = GPUBuffer> extends Common<M>, Directed {
  /** As a sort with the same options leaves them. `count` counts those of `a`. */
  a: Slice<M>;
  b: Slice<M>;
  output: Slice<M>;
  bCount?: Count<M>;
  aValues?: Slice<M>;
  bValues?: Slice<M>;
  outputValues?: Slice<M>;
  /** `"u32"` by default, or in `run` the type of the typed array. */
  valueType?: ElementType;
}

interface Indexing<M> extends Common<M> {
  type: "bool" | "u8" | "i8" | "u16" | "i16" | "u32" | "i32" | "u64" | "i64" | "f16" | "f32" | "f64";
  indexType: "u32" | "i32" | "i64";
  data: Tensor<M>;
  /** `count` counts their tuples. */
  indices: Tensor<M>;
  /** Makes it ONNX's ScatterElements or GatherElements, along this axis. */
  elements?: number;
  /** Moves an index that is out of range to the nearer end, rather than skipping its tuple or, in `run`, rejecting. */
  clamp?: boolean;
  /** Gets two `u32`: the number of bad tuples, and that of the first or else 0xffffffff. */
  status?: Slice<M>;
}

export interface ScatterNdOptions<M = GPUBuffer> extends Indexing<M> {
  updates: Tensor<M>;
  reduction?: "none" | "add" | "mul" | "min" | "max" | "mean";
  /** Gets the whole result, and the data stays as it is. */
  output?: Slice<M>;
  /** Leaves the original value out of every cell that gets an update. */
  fromIdentity?: boolean;
  /** Gives the result of applying the updates one after another. */
  ordered?: boolean;
  /** Gives the same bits on every run, without keeping that order. */
  repeatable?: boolean;
}

export interface GatherNdOptions<M = GPUBuffer> extends Indexing<M> {
  output: Slice<M>;
  /** The first axes, which the data and the indices share. */
  batchDims?: number;
}

/** A binary node's size, and the offsets of its parts, in bytes. Without `right`, the second child follows the first. */
export type NodeLayout = { size: number; lower: number; upper: number; left: number; right?: number } & (
  | { leaves: "counted"; first: number; count: number }
  | { leaves: "marked"; at: number; marker: number; primitive: number }
  | { leaves: "last"; primitive?: number }
);

export interface InspectBvhOptions<M = GPUBuffer> extends Common<M> {
  format: "binary" | "tinybvh" | "qbvh6";
  /** How the nodes of a `"binary"` tree lie. */
  layout?: NodeLayout;
  /** The leaves should name each of this many primitives once. */
  primitives?: number;
  /** Its length and `count` are in blocks: nodes, or 64 bytes of QBVH6. */
  tree: Slice<M>;
  /** Gets `bvhReportSize` bytes, for `bvhReport`. */
  report: Slice<M>;
  /** The bytes from the start of the tree to its root. */
  root?: number;
  /** A leaf outside its parent's box is no fault. */
  spatialSplits?: boolean;
  /** The most levels to walk: 64 by default, and at most 1,024. */
  depthLimit?: number;
}

/** The options of each operation, by the name of its method. */
export interface Operations<M = GPUBuffer> {
  sort: SortOptions<M>;
  argsort: ArgsortOptions<M>;
  sortRecords: SortRecordsOptions<M>;
  gather: GatherOptions<M>;
  keyRanges: KeyRangesOptions<M>;
  scan: ScanOptions<M>;
  reduce: ReduceOptions<M>;
  argmin: ArgExtremeOptions<M>;
  argmax: ArgExtremeOptions<M>;
  minMax: MinMaxOptions<M>;
  select: SelectOptions<M>;
  partition: SelectOptions<M>;
  selectIndices: SelectIndicesOptions<M>;
  unique: UniqueOptions<M>;
  runLengths: RunLengthsOptions<M>;
  runNumbers: RunNumbersOptions<M>;
  expand: ExpandOptions<M>;
  dispatchArguments: DispatchArgumentsOptions<M>;
  topK: TopKOptions<M>;
  kthSmallest: KthOptions<M>;
  kthLargest: KthOptions<M>;
  median: MedianOptions<M>;
  quantiles: QuantilesOptions<M>;
  sample: SampleOptions<M>;
  histogram: HistogramOptions<M>;
  lowerBounds: BoundsOptions<M>;
  upperBounds: BoundsOptions<M>;
  merge: MergeOptions<M>;
  scatterNd: ScatterNdOptions<M>;
  gatherNd: GatherNdOptions<M>;
  inspectBvh: InspectBvhOptions<M>;
}

/** `Options` with its types optional. The condition keeps apart the alternatives of a union. */
type WithImpliedTypes<Options> = Options extends unknown
  ? Omit<Options, "type" | "indexType"> & Partial<Pick<Options, ("type" | "indexType") & keyof Options>>
  : never;

/** The options of `run`, in which a typed array may stand for a buffer, and its class for a type. */
export type RunOptions<Name extends keyof Operations> = WithImpliedTypes<Operations<ArrayBufferView | GPUBuffer>[Name]>;
