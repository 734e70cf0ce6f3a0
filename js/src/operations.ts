// The options of every operation. These types are the package's reference: users read them in tooltips.
//
// The parameter `M` is the memory that holds an operand: a `GPUBuffer`, or in `Upsweep.run` also a typed array.
// Each family of operations declares `count` itself, because what is written past the count differs between them.

import type { Count, ElementType, NumberType, Slice, SortKeyType, Tensor } from "./operands.js";

// Options that many operations share.

interface Labelled {
  /** The name that profilers show for the plan's compute pass (or its debug group in your pass) and its buffers. */
  label?: string;
}

interface Common<M> extends Labelled {
  /**
   * Temporary memory for the plan to use instead of allocating its own, of at least `Upsweep.scratchSize` bytes.
   * Scratch carries nothing from one run to the next, so any number of plans can share it.
   */
  scratch?: Slice<M>;
}

/**
 * Options that cut the input into lines of equal length. A *line* is a part of the input that the operation treats
 * independently of the rest. Without any such option, the whole input is one line.
 */
interface Lines {
  /** Cuts the input into rows of this many elements, and treats each row independently. */
  rows?: number;
  /**
   * Treats the input as a row-major tensor of the shape `[outer, length, inner]`, and works along its middle axis.
   * For example, `[1, height, width]` works on the columns of a matrix.
   */
  axis?: readonly [number, number, number];
}

/** Three ways to cut the input into segments of any length. The bounds are read on the GPU on each run. */
interface Segments<M> {
  /**
   * `u32` offsets, as in a CSR matrix: segment `i` runs from `segments[i]` up to, but not including,
   * `segments[i + 1]`. Each segment is treated independently.
   */
  segments?: Slice<M>;
  /**
   * A pair of a `u32` start and a `u32` end for each segment. Each segment is treated independently. The segments may
   * come in any order and leave gaps.
   */
  ranges?: Slice<M>;
  /**
   * The `u32` index of each segment's first element. Give `ends` with it. Each segment is treated independently. The
   * segments may come in any order and leave gaps.
   */
  starts?: Slice<M>;
  /** The `u32` index just past each segment's last element. Give `starts` with it. */
  ends?: Slice<M>;
}

interface Ordered {
  /** The type of the keys. */
  type: SortKeyType;
  /**
   * Orders floats as NumPy does: -0 equals +0, and every NaN is the highest key. This order is the default, except in
   * a sort with `bits`. `numeric: false` means the same as `totalOrder: true`.
   */
  numeric?: boolean;
  /**
   * Orders floats by IEEE 754's total order: -0 comes before +0, and a NaN is the lowest key if its sign bit is set,
   * and otherwise the highest.
   */
  totalOrder?: boolean;
}

// Sorts.

interface Sorting<M> extends Common<M>, Lines, Segments<M>, Ordered {
  /** Sorts only the first `count` keys. Nothing past them is written, in any operand. */
  count?: Count<M>;
  /** Puts the highest key first. Equal keys still keep their input order. */
  descending?: boolean;
  /**
   * `[low, high]` compares only the keys' bits from `low` up to, but not including, `high`, which can save passes.
   * Floats then take the total order, unless `numeric` is set.
   */
  bits?: readonly [number, number];
  /** Receives the sorted keys or records, so that the input stays unchanged. */
  output?: Slice<M>;
}

/** The options of `Upsweep.sort`. */
export interface SortOptions<M = GPUBuffer> extends Sorting<M> {
  /** The keys to sort. They are sorted in place, unless `output` is given. */
  keys: Slice<M>;
  /** A value for each key, which moves with its key. The values move in place, unless `outputValues` is given. */
  values?: Slice<M>;
  /** The type of the values. The default is `"u32"`, or in `run` the type of the typed array. */
  valueType?: ElementType;
  /** Receives the values in the order of the sorted keys, so that `values` stays unchanged. */
  outputValues?: Slice<M>;
}

/** The options of `Upsweep.argsort`. */
export interface ArgsortOptions<M = GPUBuffer> extends Sorting<M> {
  /** The keys to order. They stay unchanged, unless they are also given as `output`. */
  keys: Slice<M>;
  /** Receives the permutation: `indices[i]` is the input index of the key that a sort puts at `i`. */
  indices: Slice<M>;
  /** Counts each index from the start of its row, or along its axis, instead of from the start of `keys`. */
  indicesInLine?: boolean;
  /** Writes the indices as `i64` instead of `u32`. */
  i64Indices?: boolean;
}

/** The options of `Upsweep.sortRecords`. */
export interface SortRecordsOptions<M = GPUBuffer> extends Sorting<M> {
  /** The records to sort. Each is a key followed directly by a value. */
  records: Slice<M>;
  /** The type of the value in a record. The default is `"u32"`, or in `run` the type of the typed array. */
  valueType?: ElementType;
}

/** The options of `Upsweep.gather`. */
export interface GatherOptions<M = GPUBuffer> extends Common<M> {
  /** The type of the values. The default is `"u32"`, or in `run` the type of the typed array. */
  type?: ElementType;
  /** The elements to pick from. */
  values: Slice<M>;
  /** The `u32` indices of the elements to pick. An index past the end of `values` gives an element of zeros. */
  indices: Slice<M>;
  /** Receives one element for each index. */
  output: Slice<M>;
  /** Uses only the first `count` indices. The elements of `output` past them are not written. */
  count?: Count<M>;
}

/** The options of `Upsweep.keyRanges`. */
export interface KeyRangesOptions<M = GPUBuffer> extends Common<M> {
  /** The type of the keys. */
  type: "u32" | "u64";
  /** The keys, sorted in ascending order. */
  keys: Slice<M>;
  /**
   * Receives a table of `u32` pairs: entry `k` is the start and the end of the run of keys that equal `k`. A key that
   * does not occur gets an empty range, and keys that are too high for the table are ignored.
   */
  ranges: Slice<M>;
  /** `[low, high]` takes the number in each key's bits from `low` up to, but not including, `high` as the key. */
  bits?: readonly [number, number];
  /** Reads only the first `count` keys. Every entry of `ranges` is written, whatever the count. */
  count?: Count<M>;
}

// Scans and reductions.

interface Combining<M> extends Common<M>, Lines {
  /** The type of the results. It is also the type of the input, unless a `map` has another `inputType`. */
  type: ElementType;
  /** The elements to combine. */
  input: Slice<M>;
  /**
   * How two elements are combined. The default is `"sum"`. An operator of your own is WGSL that defines
   * `fn identity() -> T` and `fn combine(a: T, b: T) -> T`, which must be associative but need not commute.
   */
  operator?: "sum" | "product" | "min" | "max" | (string & {});
  /**
   * The value that each line (the input, a row, a segment and so on) starts from, instead of the operator's identity.
   * Give a number, or a typed array that holds one element.
   */
  initial?: number | bigint | ArrayBufferView;
  /**
   * WGSL that defines `fn map(x: E, index: u32, parameters: P) -> T`, which is applied to each element before it is
   * combined. The function may leave out its last argument, or its last two.
   */
  map?: string;
  /** The type of the input when there is a `map`, which is the `E` in its signature. The default is `type`. */
  inputType?: ElementType;
  /** The third argument of the `map`, laid out as in WGSL. It is read on each run, so it may change between runs. */
  parameters?: Slice<M>;
}

interface Keyed<M> {
  /**
   * A key for each element. Each run of equal neighbouring keys is treated independently. Among floats, -0 equals +0,
   * and all NaNs are equal.
   */
  keys?: Slice<M>;
  /** The type of `keys`. The default is `"u32"`, or in `run` the type of the typed array. */
  keyType?: ElementType;
}

/** The options that make a reduction give one result for each segment, or for each run of equal keys. */
interface Groups<M> extends Segments<M>, Keyed<M> {
  /** Required with `keys`. Receives the key of each run. */
  unique?: Slice<M>;
  /**
   * Required with `keys`. Receives the number of runs as a `u32`. If the outputs are too short, it is still the full
   * number, which tells how far to grow them.
   */
  runs?: Slice<M>;
  /** Limits the number that is written to `runs` to the length of the outputs. */
  clamped?: boolean;
}

/** The options of `Upsweep.scan`. */
export interface ScanOptions<M = GPUBuffer> extends Combining<M>, Keyed<M> {
  /** Makes each result include its own element. By default it includes only the elements before that. */
  inclusive?: boolean;
  /** Receives the results, so that the input stays unchanged. Without it, the scan is in place. */
  output?: Slice<M>;
  /** Receives the initial value combined with every element. It cannot be used with segments or an axis. */
  total?: Slice<M>;
  /** Scans backwards, from the last element (within `count`) to the first. */
  reverse?: boolean;
  /** A `u32` flag for each element. The scan restarts at every element whose flag is not zero. */
  heads?: Slice<M>;
  /**
   * `u32` offsets, as in a CSR matrix: segment `i` runs from `segments[i]` up to, but not including,
   * `segments[i + 1]`. Each segment is scanned independently.
   */
  segments?: Slice<M>;
  /** Scans only the first `count` elements. No result past them is written, and `total` covers only them. */
  count?: Count<M>;
}

/** The options of `Upsweep.reduce`. */
export interface ReduceOptions<M = GPUBuffer> extends Combining<M>, Groups<M> {
  /** Receives the result: one element, or one for each row, column, segment or run of equal keys. */
  total: Slice<M>;
  /**
   * Combines only the first `count` elements. A row, column or segment that lies wholly past them still gets a
   * result: `initial`, or else the operator's identity.
   */
  count?: Count<M>;
}

interface Extremes<M> extends Common<M>, Lines, Groups<M> {
  /** The type of the numbers. */
  type: NumberType;
  /** The numbers to search. */
  input: Slice<M>;
  /** Receives one result, or one for each row, column, segment or run of equal keys. */
  output: Slice<M>;
}

/** The options of `Upsweep.argmin` and `Upsweep.argmax`. */
export interface ArgExtremeOptions<M = GPUBuffer> extends Extremes<M> {
  /** Picks the last of several equal elements, instead of the first. */
  last?: boolean;
  /** Writes the indices as `i64` instead of `u32`. */
  i64Indices?: boolean;
  /**
   * Searches only the first `count` elements. A row, column or segment that lies wholly past them still gets a
   * result: 0xffffffff, or -1 as an `i64`.
   */
  count?: Count<M>;
}

/** The options of `Upsweep.minMax`. */
export interface MinMaxOptions<M = GPUBuffer> extends Extremes<M> {
  /** The number of components in each element, such as 3 for points in space. The default is 1. */
  components?: number;
  /**
   * Searches only the first `count` elements. A row, column or segment that lies wholly past them still gets a
   * result: the identities of `"min"` and `"max"`.
   */
  count?: Count<M>;
}

// Compactions.

interface Compacting<M> extends Common<M> {
  /** Receives the results, in the order of the input. */
  output: Slice<M>;
  /**
   * Receives, as a `u32`, the number of elements that were selected, or of runs that were found. If `output` is too
   * short, it is still the full number, which tells how far to grow it.
   */
  kept: Slice<M>;
  /** Limits the number that is written to `kept` to the length of `output`, as indirect draw arguments need. */
  clamped?: boolean;
  /** Reads only the first `count` elements. `kept` is always written, and the outputs only as far as the results go. */
  count?: Count<M>;
}

interface Values<M> {
  /** The type of the values. */
  type: ElementType;
  /** The input elements. */
  values: Slice<M>;
}

interface Flags<M> {
  /** A flag for each element, by default a `u32`. An element is selected if its flag is not zero. */
  flags: Slice<M>;
  /** Reads each flag from one bit, starting with the lowest bit of each byte. The length of `flags` counts bits. */
  bitFlags?: boolean;
  /** Reads each flag from one byte. In `run`, this is the default when `flags` is an array of bytes. */
  byteFlags?: boolean;
}

interface Predicate<M> {
  /**
   * WGSL that defines `fn predicate(x: T, index: u32, parameters: P) -> bool`. An element is selected if it returns
   * true. The function may leave out its last argument, or its last two.
   */
  predicate: string;
  /** The third argument of the `predicate`, laid out as in WGSL. It is read on each run, so it may change. */
  parameters?: Slice<M>;
}

/** The options of `Upsweep.unique`. */
export interface UniqueOptions<M = GPUBuffer> extends Compacting<M>, Values<M> {
  /** Receives the `u32` index that each result had in the input. For a run, it is the index of the last element. */
  indices?: Slice<M>;
}

/** The options of `Upsweep.select` and `Upsweep.partition`. Give either `flags` or a `predicate`. */
export type SelectOptions<M = GPUBuffer> = UniqueOptions<M> & (Flags<M> | Predicate<M>);

/** The options of `Upsweep.selectIndices`. Give either `flags`, or `values` and a `predicate`. */
export type SelectIndicesOptions<M = GPUBuffer> = Compacting<M> & (Flags<M> | (Values<M> & Predicate<M>));

/** The options of `Upsweep.runLengths`. */
export interface RunLengthsOptions<M = GPUBuffer> extends UniqueOptions<M> {
  /** Receives the `u32` length of each run. */
  lengths: Slice<M>;
}

/** The options of `Upsweep.runNumbers`. `output` must be as long as `values`. */
export interface RunNumbersOptions<M = GPUBuffer> extends Compacting<M>, Values<M> {}

/** The options of `Upsweep.expand`. */
export interface ExpandOptions<M = GPUBuffer> extends Common<M> {
  /** How many outputs each owner has, as a `u32`. An owner is an index of this array. */
  counts: Slice<M>;
  /** Receives the `u32` owner of each output. */
  owners: Slice<M>;
  /**
   * Receives the sum of the counts as a `u32`. If `owners` is too short, it is still the full sum, which tells how far
   * to grow it.
   */
  total: Slice<M>;
  /** Receives each output's `u32` position among the outputs of its owner, from 0. */
  ranks?: Slice<M>;
  /** Limits the number that is written to `total` to the length of `owners`, as indirect draw arguments need. */
  clamped?: boolean;
  /**
   * Reads only the first `count` elements of `counts`. `total` is always written, and `owners` and `ranks` as far as
   * the outputs go.
   */
  count?: Count<M>;
}

/** The options of `Upsweep.dispatchArguments`. */
export interface DispatchArgumentsOptions<M = GPUBuffer> extends Labelled {
  /** The number of elements that your kernel has to cover. */
  count: Count<M>;
  /** The number of elements that one workgroup of your kernel handles. */
  elementsPerWorkgroup: number;
  /** Receives the three `u32` workgroup counts that `dispatchWorkgroupsIndirect` reads. */
  arguments: Slice<M>;
  /** An upper limit on the count, such as the capacity of your arrays. */
  limit?: number;
}

// Selection by rank, and sampling.

/** The options of `Upsweep.median`. */
export interface MedianOptions<M = GPUBuffer> extends Common<M>, Lines, Ordered {
  /** The keys, in any order. */
  input: Slice<M>;
  /** Receives the keys that are found in each line: the whole input, a row, or a run along an axis. */
  values: Slice<M>;
  /**
   * Reads only the first `count` keys, and ranks each line among the keys that it has left. The results of a line
   * with no key left, or with fewer than `k`, are not written.
   */
  count?: Count<M>;
}

/** The options of `Upsweep.kthSmallest` and `Upsweep.kthLargest`. */
export interface KthOptions<M = GPUBuffer> extends MedianOptions<M> {
  /** The rank of the key to find, from 1 to the length of a line. */
  k: number;
}

/** The options of `Upsweep.quantiles`. */
export interface QuantilesOptions<M = GPUBuffer> extends MedianOptions<M> {
  /** The quantiles to find, each from 0 to 1. Each one takes as long as a median, so for many a sort is faster. */
  fractions: readonly number[];
}

/** The options of `Upsweep.topK`. */
export interface TopKOptions<M = GPUBuffer> extends MedianOptions<M> {
  /** The number of keys to take from each line, which is at most the length of a line. */
  k: number;
  /** Receives each result's `u32` index within its line. Among equal keys, the earlier one is taken first. */
  indices: Slice<M>;
  /** Takes the smallest keys, the smallest first, instead of the largest. */
  smallest?: boolean;
  /** Leaves the results in the order of their indices, which saves sorting them. */
  unsorted?: boolean;
  /** Writes the indices as `i64` instead of `u32`. */
  i64Indices?: boolean;
  /** Reads only the first `count` keys. A line with fewer than `k` keys left gets only that many results. */
  count?: Count<M>;
}

/** The options of `Upsweep.sample`. */
export interface SampleOptions<M = GPUBuffer> extends Common<M> {
  /** The type of the logits. */
  type: "f32" | "f16" | "bf16";
  /** The logits, one row for each token to draw. */
  logits: Slice<M>;
  /**
   * 16 bytes for each row: an `f32` temperature, a `u32` top-k, an `f32` top-p and an `f32` min-p. The values 1, 0, 1
   * and 0 draw from the plain softmax.
   */
  settings: Slice<M>;
  /** A uniformly random `u32` for each row. */
  randoms: Slice<M>;
  /** Receives the `u32` index of the token drawn from each row, or 0xffffffff if the row has nothing to draw. */
  tokens: Slice<M>;
  /** The number of logits in a row, at most 2^20. By default, all the logits are one row. */
  rows?: number;
  /** Reads only the first `count` logits. A row that lies wholly past them still gets a token: 0xffffffff. */
  count?: Count<M>;
}

// Histograms.

/** The options of `Upsweep.histogram`. */
export interface HistogramOptions<M = GPUBuffer> extends Common<M> {
  /** The type of the input. */
  type: "u8" | "i8" | "u16" | "i16" | "u32" | "i32" | "f16" | "bf16" | "f32";
  /** The values to count. */
  input: Slice<M>;
  /**
   * The number of bins, or a list of their edges, or a buffer of 32-bit edges that is read on each run. Every bin
   * includes its lower edge and excludes its upper edge.
   */
  bins: number | ArrayLike<number> | Slice;
  /** The `[low, high]` that a number of `bins` divides evenly. Without it, the integer `i` falls in bin `i`. */
  range?: readonly [number, number];
  /** Receives the counts, in the shape `[rows, channels, bins]`. They are `u32`, or with weights of `weightType`. */
  counts: Slice<M>;
  /** Cuts the input into rows of this many elements, and gives each row its own histogram. */
  rows?: number;
  /** Treats the input as this many interleaved channels, such as 4 for RGBA, and gives each its own histogram. */
  channels?: number;
  /** A weight for each element, which is added to the element's bin instead of 1. Give `weightType` with it. */
  weights?: Slice<M>;
  /** The type of the weights, and so of the counts. */
  weightType?: "u32" | "i32" | "f32";
  /** Adds to what `counts` already holds, instead of starting from zero. */
  accumulate?: boolean;
  /** Counts only the first `count` elements. Every bin is written, even in a row that lies wholly past them. */
  count?: Count<M>;
}

// Search and merge.

interface Presorted extends Ordered {
  /** Says that the keys are sorted with the highest first. */
  descending?: boolean;
}

/** The options of `Upsweep.lowerBounds` and `Upsweep.upperBounds`. */
export interface BoundsOptions<M = GPUBuffer> extends Common<M>, Presorted {
  /** The keys to search. They must be sorted, in the order that these options name. */
  keys: Slice<M>;
  /** The keys to look for, in any order. */
  probes: Slice<M>;
  /** Receives a `u32` position among the keys for each probe. */
  places: Slice<M>;
  /** Looks for only the first `count` probes. The elements of `places` past them are not written. */
  count?: Count<M>;
  /** Searches only the first `keyCount` keys. */
  keyCount?: Count<M>;
}

/** The options of `Upsweep.merge`. */
export interface MergeOptions<M = GPUBuffer> extends Common<M>, Presorted {
  /** The first array of keys. It must be sorted, in the order that these options name. */
  a: Slice<M>;
  /** The second array of keys. It must be sorted, in the order that these options name. */
  b: Slice<M>;
  /** Receives the keys of both arrays, in order. */
  output: Slice<M>;
  /** Merges only the first `count` keys of `a`. The outputs are not written past the keys taken from `a` and `b`. */
  count?: Count<M>;
  /** Merges only the first `bCount` keys of `b`. */
  bCount?: Count<M>;
  /** A value for each key of `a`, which moves with its key. Give `bValues` and `outputValues` with it. */
  aValues?: Slice<M>;
  /** A value for each key of `b`, which moves with its key. */
  bValues?: Slice<M>;
  /** Receives the values, in the order of the merged keys. */
  outputValues?: Slice<M>;
  /** The type of the values. The default is `"u32"`, or in `run` the type of the typed array. */
  valueType?: ElementType;
}

// ONNX's scatters and gathers.

interface Indexing<M> extends Common<M> {
  /** The type of the data's elements. */
  type: "bool" | "u8" | "i8" | "u16" | "i16" | "u32" | "i32" | "u64" | "i64" | "f16" | "f32" | "f64";
  /** The type of the indices. */
  indexType: "u32" | "i32" | "i64";
  /** The tensor that the indices point into. */
  data: Tensor<M>;
  /**
   * Index tuples, along the last axis. A tuple of `k` indices picks a position on the first `k` axes of the data. A
   * negative index counts from the end of its axis.
   */
  indices: Tensor<M>;
  /** Switches to ONNX's ScatterElements or GatherElements, along this axis. Each index is then a tuple by itself. */
  elements?: number;
  /**
   * Moves an index that is out of range to the nearer end of its axis. Without this, a scatter skips the tuple and a
   * gather writes zeros for it, and `run` rejects unless `status` is given.
   */
  clamp?: boolean;
  /**
   * Receives two `u32`: the number of tuples with an index out of range, and the position of the first such tuple,
   * or 0xffffffff if there is none.
   */
  status?: Slice<M>;
}

/** The options of `Upsweep.scatterNd`. */
export interface ScatterNdOptions<M = GPUBuffer> extends Indexing<M> {
  /** The values to write, for each index tuple. */
  updates: Tensor<M>;
  /** How an update is combined with the value in its cell. The default, `"none"`, replaces that value. */
  reduction?: "none" | "add" | "mul" | "min" | "max" | "mean";
  /** Receives the whole resulting tensor, so that `data` stays unchanged. Without it, the scatter is in place. */
  output?: Slice<M>;
  /** Leaves the original value out of every cell that gets an update, like PyTorch's `include_self=False`. */
  fromIdentity?: boolean;
  /** Gives exactly the result of applying the updates one after another, even where indices repeat. */
  ordered?: boolean;
  /** Gives the same bits on every run, like `ordered`, but may group float sums and products differently. */
  repeatable?: boolean;
  /** Applies only the first `count` index tuples. An `output` still receives the whole tensor. */
  count?: Count<M>;
}

/** The options of `Upsweep.gatherNd`. */
export interface GatherNdOptions<M = GPUBuffer> extends Indexing<M> {
  /** Receives the elements that each index tuple picks. */
  output: Slice<M>;
  /** The number of leading batch axes that the data and the indices share, as in ONNX's `batch_dims`. */
  batchDims?: number;
  /** Uses only the first `count` index tuples. The part of `output` that belongs to the others is not written. */
  count?: Count<M>;
}

// BVH statistics.

/** Where the fields of a binary BVH's node lie. All sizes and offsets are in bytes, and are multiples of 4. */
export type NodeLayout = {
  /** The size of a node, from 28 to 256. */
  size: number;
  /** The offset of the three `f32` of the box's lower corner. */
  lower: number;
  /** The offset of the three `f32` of the box's upper corner. */
  upper: number;
  /** The offset of the `u32` index of an inner node's first child. */
  left: number;
  /** The offset of the `u32` index of the second child. Without it, the second child directly follows the first. */
  right?: number;
} & (
  | {
      /** With `"counted"`, a node is a leaf if its number of primitives is not zero. */
      leaves: "counted";
      /** The offset of the `u32` index of a leaf's first primitive. */
      first: number;
      /** The offset of the `u32` number of a leaf's primitives. */
      count: number;
    }
  | {
      /** With `"marked"`, a node is a leaf if the `u32` at the offset `at` equals `marker`. */
      leaves: "marked";
      /** The offset of the `u32` that is compared with `marker`. */
      at: number;
      /** The value that marks a leaf, such as 0xffffffff in place of a child's index. */
      marker: number;
      /** The offset of the `u32` index of a leaf's one primitive. */
      primitive: number;
    }
  | {
      /** With `"last"`, the leaves are the last `n` of `2n - 1` nodes. */
      leaves: "last";
      /** The offset of the `u32` index of a leaf's one primitive. Without it, leaf `i` holds primitive `i`. */
      primitive?: number;
    }
);

/** The options of `Upsweep.inspectBvh`. */
export interface InspectBvhOptions<M = GPUBuffer> extends Common<M> {
  /** The kind of tree: a binary one, tinybvh's `BVH`, or Intel's 6-wide quantised tree. */
  format: "binary" | "tinybvh" | "qbvh6";
  /** The layout of a `"binary"` tree's nodes. By default a node has 32 bytes: two corners, `first` and `count`. */
  layout?: NodeLayout;
  /** The number of primitives in the scene. The report then lists a fault unless the leaves name each exactly once. */
  primitives?: number;
  /** The tree. Its `length` is in blocks: nodes of a binary tree, or 64 bytes of a QBVH6 tree. */
  tree: Slice<M>;
  /** Receives `Upsweep.bvhReportSize` bytes, which `Upsweep.bvhReport` decodes. */
  report: Slice<M>;
  /** The offset of the root from the start of the tree, in bytes. */
  root?: number;
  /** Says that the tree has spatial splits, so a leaf outside its parent's box or a repeated primitive is no fault. */
  spatialSplits?: boolean;
  /** The greatest number of levels to walk, up to 1,024. The default is 64, and a lower limit is faster. */
  depthLimit?: number;
  /** Treats only the first `count` blocks as the tree. The whole report is written, whatever the count. */
  count?: Count<M>;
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

/**
 * Makes the options `type` and `indexType` optional. The conditional type applies that to each member of a union
 * separately, which `Omit` alone would merge into one.
 */
type WithImpliedTypes<Options> = Options extends unknown
  ? Omit<Options, "type" | "indexType"> & Partial<Pick<Options, ("type" | "indexType") & keyof Options>>
  : never;

/** The options of `Upsweep.run`. A typed array may stand in for any buffer, and its class for the option `type`. */
export type RunOptions<Name extends keyof Operations> = WithImpliedTypes<Operations<ArrayBufferView | GPUBuffer>[Name]>;
