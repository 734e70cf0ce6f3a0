// The workgroup collectives of a caller's own kernel. Types and expressions here are WGSL.

interface Tile {
  /** Its functions' names start with this, which is `P` below. */
  prefix: string;
  /** The elements that each thread holds, from 1 to 64. */
  items: number;
}

interface Combining extends Tile {
  type: string;
  /** Without this and `combine`, it adds. */
  identity?: string;
  /** An associative expression of `a` and `b`, where `a` is the earlier. */
  combine?: string;
}

/** `P_striped(first, len, filler)` and `P_blocked` load a tile. `element` is an expression of `index`. */
interface Load extends Tile {
  kind: "load";
  type: string;
  element: string;
}

/** `P_striped(first, len, items)` and `P_blocked` store a tile. `statement` is of `index` and `value`. */
interface Store extends Tile {
  kind: "store";
  type: string;
  statement: string;
}

/** `P_total(items)` gives every thread the tile combined. */
interface Reduce extends Combining {
  kind: "reduce";
}

/** `P_exclusive(items, initial)` and `P_inclusive` return a struct of `items` and `total`. */
interface Scan extends Combining {
  kind: "scan";
}

/** `P_ranks(digits)` gives each digit its position in the stable order of their low `bits`, from 1 to 8. */
interface Rank extends Tile {
  kind: "rank";
  bits: number;
}

/** `P_ascending(keys, len)` and `P_descending`. With a `valueType` they take `(keys, values, len)`, and return both. */
interface Sort extends Tile {
  kind: "sort";
  type: "u32" | "i32" | "f32";
  valueType?: string;
}

/** `P_clear()`, `P_add(values)` and `P_count(bin)` count the values below `bins`. */
interface Histogram extends Tile {
  kind: "histogram";
  bins: number;
}

export type Collective = Load | Store | Reduce | Scan | Rank | Sort | Histogram;

export interface ShaderOptions {
  /** The workgroup's size, a multiple of 16. */
  threads: number;
  collectives: readonly Collective[];
  /** Has the sorts take floats in the total order, in place of the numeric one. */
  totalOrder?: boolean;
  /** Each entry point takes an `UpsBuiltins`, calls `ups_enter` with it first, and then numbers its threads by `ups_thread`. */
  kernel: string;
}
