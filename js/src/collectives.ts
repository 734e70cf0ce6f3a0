// The options of `Upsweep.shader`, which adds workgroup collectives to a caller's own kernel. A collective is a WGSL
// function that all threads of a workgroup call together, like CUB's block primitives.
//
// A collective works on a *tile* of `threads * items` elements. In a *blocked* arrangement, each thread holds `items`
// consecutive elements. In a *striped* one, thread `t` holds the elements `t`, `t + threads`, and so on.

interface Tile {
  /** The start of the names of this collective's WGSL functions. The documentation of `kind` writes it as `P`. */
  prefix: string;
  /** The number of elements that each thread holds, from 1 to 64. */
  items: number;
}

interface Combining extends Tile {
  /** The WGSL type of the elements. */
  type: string;
  /** A WGSL expression for the operator's identity. Without `identity` and `combine`, the operator is a sum. */
  identity?: string;
  /** A WGSL expression that combines `a` and `b`, where `a` is the earlier element. It must be associative. */
  combine?: string;
}

interface Load extends Tile {
  /**
   * `"load"` defines `P_striped(first, len, filler)` and `P_blocked(first, len, filler)`. They load the `len` elements
   * from the index `first` on, pad the tile with `filler`, and return this thread's items.
   */
  kind: "load";
  /** The WGSL type of the elements. */
  type: string;
  /** A WGSL expression that reads the element at `index`, such as `input[index]`. */
  element: string;
}

interface Store extends Tile {
  /**
   * `"store"` defines `P_striped(first, len, items)` and `P_blocked(first, len, items)`. They store the tile's first
   * `len` elements from the index `first` on.
   */
  kind: "store";
  /** The WGSL type of the elements. */
  type: string;
  /** A WGSL statement that writes `value` at `index`, such as `output[index] = value`. */
  statement: string;
}

interface Reduce extends Combining {
  /** `"reduce"` defines `P_total(items)`, which combines a blocked tile and returns the result to every thread. */
  kind: "reduce";
}

interface Scan extends Combining {
  /**
   * `"scan"` defines `P_exclusive(items, initial)` and `P_inclusive(items, initial)`, which scan a blocked tile. They
   * return a struct of this thread's results, `items`, and of `total`: `initial` combined with the whole tile.
   */
  kind: "scan";
}

interface Rank extends Tile {
  /**
   * `"rank"` defines `P_ranks(digits)`, which is one pass of a radix sort. It returns the position that each digit of
   * a blocked tile takes in a stable sort.
   */
  kind: "rank";
  /** How many of each digit's low bits are compared, from 1 to 8. */
  bits: number;
}

interface Sort extends Tile {
  /**
   * `"sort"` defines `P_ascending(keys, len)` and `P_descending(keys, len)`, which sort the first `len` keys of a
   * blocked tile and return this thread's keys.
   */
  kind: "sort";
  /** The WGSL type of the keys. */
  type: "u32" | "i32" | "f32";
  /**
   * The WGSL type of values that move with the keys. The functions then take `(keys, values, len)`, and return a
   * struct of `keys` and `values`.
   */
  valueType?: string;
}

interface Histogram extends Tile {
  /**
   * `"histogram"` defines `P_clear()`, which zeroes the bins, `P_add(values)`, which counts a tile of `u32`, and
   * `P_count(bin)`, which reads one bin.
   */
  kind: "histogram";
  /** The number of bins. The value `i` falls in bin `i`, and values of `bins` or more are not counted. */
  bins: number;
}

/**
 * WGSL functions that all threads of a workgroup call together, on a tile of `threads * items` elements. In a
 * *blocked* tile each thread holds consecutive elements, and in a *striped* tile every `threads`-th element.
 */
export type Collective = Load | Store | Reduce | Scan | Rank | Sort | Histogram;

/** The options of `Upsweep.shader`. */
export interface ShaderOptions {
  /** The number of threads in the kernel's workgroup, which is a multiple of 16. */
  threads: number;
  /** The collectives that the kernel calls. */
  collectives: readonly Collective[];
  /** Makes the sort collectives order floats by IEEE 754's total order, instead of as numbers. */
  totalOrder?: boolean;
  /**
   * Your WGSL. Each entry point must take an `UpsBuiltins` argument and first pass it to `ups_enter`. After that,
   * `ups_thread` is the thread's index within the workgroup.
   */
  kernel: string;
}
