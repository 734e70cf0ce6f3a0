// The histogram kernel. A *cell* is one counter of the result: a bin of one channel of one row. Cells are numbered
// as in a `[rows, channels, bins]` tensor.
//
// Each workgroup takes one contiguous span of the input:
//
// 1. It clears its own cells in workgroup memory.
// 2. For each tile of the span, a thread loads packed words, finds the cell of each element, and atomically adds
//    the element's *amount* to the workgroup's copy of that cell. The amount is 1 or a weight; see `weights.wgsl`.
// 3. It adds its own cells to the totals, with global atomics.
//
// The Rust code chooses how a value finds its bin (`histogram_bin`), how the workgroup holds its cells
// (`histogram_cells`) and the amount (`histogram_amount`). It gives the parameters of `BinParams` and
// `CountParams`, and these constants:
//
//   UPS_IS_SIGNED         1 for signed integers and floats, and 0 for unsigned integers
//   UPS_HALF_FRACTION     the fraction bits of a 16-bit float, and 0 for any other type
//   UPS_LOCAL_CELL_WORDS  the words of workgroup memory for privatized cells

#needs UPS_IS_SIGNED, UPS_HALF_FRACTION
#import core/count
#import core/half
#import core/element
#import histogram/weights
#import workgroup/tile
#import workgroup/load as ups_packed: Item = u32, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_packed_word
#import core/tally as ups_own: ITEMS = UPS_THREAD_ELEMENTS, JOINS = UPS_JOINS_EQUAL, join = ups_totals_join,
    deposit = ups_add_to_cell
#import core/counters as ups_totals: atomics = ups_counts, WORDS = UPS_AMOUNT_WORDS, KEEPS_MOST = UPS_FINDS_PEAKS
#import core/counters as ups_local_counters: atomics = ups_local_cells, WORDS = UPS_AMOUNT_WORDS,
    KEEPS_MOST = UPS_FINDS_PEAKS

// A thread's items are words, and a word may pack several elements.
const UPS_THREAD_ELEMENTS = UPS_ITEMS * UPS_PER_WORD;

// The number of interleaved channels.
override UPS_CHANNELS: u32 = 1u;
// Whether there are several rows. A single row is spared a division for each element.
override UPS_HAS_ROWS: bool = false;
// Whether a thread first adds up those of its elements that share a cell with its first one. Runs of equal values
// then do not queue for one atomic.
override UPS_JOINS_EQUAL: bool = false;

@group(0) @binding(2) var<storage, read> ups_input: array<u32>;
// The totals, which all workgroups add to. With float weights this is scratch, for the peaks or the sums.
@group(0) @binding(3) var<storage, read_write> ups_counts: array<atomic<u32>>;

// ---- From a value to its bin ----
//
// `ups_value_bin(value)` returns the bin. Any number from `bins` up means that the value is left out.

#choice histogram_bin: by_value, by_edges
#if histogram_bin == by_value

// An integer is its own bin. A negative one reads as a huge number, and so is left out.
fn ups_value_bin(value: u32) -> u32 {
    return value;
}

#else

#import core/float_order
#import core/search as ups_among_edges: Probe = i32, is_before = ups_edge_is_reached

// Whether the values and the edges are f32.
override UPS_BINS_FLOATS: bool = false;
// Whether the bins have one width, so that arithmetic can guess the bin. The guess is still checked against the
// edges, and so a value on an edge falls on the same side on every device.
override UPS_HAS_EVEN_EDGES: bool = false;

// The `edge_count` edges, in ascending order. A bin runs from its own edge up to, but not including, the next.
// There may be fewer than `bins + 1`: the missing edges are higher than any value of the type.
@group(0) @binding(4) var<storage, read> ups_edges: array<u32>;

// Returns an i32 that orders as the value does. Both zeros give the same number, and a NaN lies beyond the infinity
// of its sign, and so outside every bin.
fn ups_comparable(value: u32) -> i32 {
    let flip = ups_float_flip(value, UPS_BINS_FLOATS);
    return bitcast<i32>(((value ^ (flip >> 1u)) - flip) ^ ((1u - UPS_IS_SIGNED) << 31u));
}

// Whether a value, as `ups_comparable` gives it, lies at or above this edge.
fn ups_edge_is_reached(edge: u32, value: i32) -> bool {
    return ups_comparable(ups_edges[ups_params.edges_at + edge]) <= value;
}

// Estimates the bin of a value among even bins. Both edges of the returned bin are in the table.
fn ups_guessed_bin(value: u32) -> u32 {
    let lowest = ups_edges[ups_params.edges_at];
    let offset = select(f32(value - lowest), bitcast<f32>(value) - bitcast<f32>(lowest), UPS_BINS_FLOATS);
    let bin = u32(offset * bitcast<f32>(ups_params.bins_per_unit));
    return select(0u, min(bin, ups_params.edge_count - 2u), ups_edge_is_reached(0u, ups_comparable(value)));
}

// A binary search counts the edges that the value has reached, and the bin is one less. Below the first edge that
// wraps around to a huge number.
fn ups_value_bin(value: u32) -> u32 {
    let probe = ups_comparable(value);
    var first = 0u;
    var end = ups_params.edge_count;
    if UPS_HAS_EVEN_EDGES {
        // If the guess is right, its two edges leave nothing to search. Otherwise they tell on which side to
        // search.
        let guess = ups_guessed_bin(value);
        let is_reached = vec2(ups_edge_is_reached(guess, probe), ups_edge_is_reached(guess + 1u, probe));
        first = select(first, guess + 1u + u32(is_reached.y), is_reached.x);
        end = select(guess + u32(is_reached.x), end, is_reached.y);
    }
    return ups_among_edges_search(first, end, probe) - 1u;
}

#endif

// ---- The workgroup's own cells ----
//
// Both alternatives give three functions. `ups_clear_local_cells(first_cell)` starts with the first cell of the
// workgroup's first row, `ups_add_to_cell(cell, amount)` adds an amount, and `ups_flush_local_cells()` adds what
// the workgroup holds to the totals.

// Adds to a cell of the totals. Skipping zeros saves atomics, and also keeps the index in range: a flush may visit
// cells that do not exist, and their amounts are always zero.
fn ups_add_to_total(cell: u32, amount: vec2u) {
    if !ups_is_zero(amount) {
        ups_totals_add(ups_params.counts_at + cell * UPS_AMOUNT_WORDS, amount);
    }
}

#choice histogram_cells: privatized, cached
#if histogram_cells == privatized

// The workgroup holds all `local_cells` cells of the rows that its span touches. Where there is room it holds each
// cell `copies` times, side by side, and neighbouring threads take different copies. With 32 copies of one word, no
// two of 32 neighbouring threads meet in a memory bank, whatever their values are.

#needs UPS_LOCAL_CELL_WORDS

var<workgroup> ups_local_cells: array<atomic<u32>, UPS_LOCAL_CELL_WORDS>;
// The number, among all cells, of the first cell that the workgroup holds.
var<private> ups_first_cell: u32;

// Returns the index in `ups_local_cells` of one copy of the workgroup's cell number `local`. `copy` wraps around.
fn ups_copy_of_cell(local: u32, copy: u32) -> u32 {
    return (local * ups_params.copies + (copy & (ups_params.copies - 1u))) * UPS_AMOUNT_WORDS;
}

fn ups_clear_local_cells(first_cell: u32) {
    ups_first_cell = first_cell;
    for (var copy = ups_thread; copy < ups_params.local_cells * ups_params.copies; copy += UPS_THREADS) {
        ups_local_counters_clear(copy * UPS_AMOUNT_WORDS);
    }
}

fn ups_add_to_cell(cell: u32, amount: vec2u) {
    // This is `ups_copy_of_cell(cell - ups_first_cell, ups_thread)`, rearranged so that the second term is the same
    // for all of a thread's elements.
    ups_local_counters_add(
        cell * (ups_params.copies * UPS_AMOUNT_WORDS) + ups_copy_of_cell(0u - ups_first_cell, ups_thread),
        amount,
    );
}

fn ups_flush_local_cells() {
    for (var local = ups_thread; local < ups_params.local_cells; local += UPS_THREADS) {
        var amount = vec2u();
        // Each thread starts at a different copy, again to stay out of its neighbours' memory banks.
        for (var copy = 0u; copy < ups_params.copies; copy++) {
            amount = ups_local_counters_join(
                amount,
                ups_local_counters_get(ups_copy_of_cell(local, copy + ups_thread)),
            );
        }
        ups_add_to_total(ups_first_cell + local, amount);
    }
}

#else

// There are more cells than workgroup memory holds, so the workgroup keeps a direct-mapped cache without eviction.
// The first cell to ask for a slot keeps it, and a frequent cell is likely to ask early. The other cells go straight
// to the totals, where they rarely contend.

const UPS_CACHE_BITS = 9u;
const UPS_CACHE_SLOTS = 1u << UPS_CACHE_BITS;

// The amount in each slot.
var<workgroup> ups_local_cells: array<atomic<u32>, UPS_CACHE_SLOTS * UPS_AMOUNT_WORDS>;
// The tag of each slot: 0 while the slot is free, UPS_IS_CLAIMED once a thread has claimed it, and then
// UPS_IS_CLAIMED | (cell + 1). A claim takes these two steps because some browsers cannot build a compare-exchange.
// The top bit is free, since no buffer has 2^31 cells.
var<workgroup> ups_cache_tags: array<atomic<u32>, UPS_CACHE_SLOTS>;
const UPS_IS_CLAIMED = 1u << 31u;

fn ups_clear_local_cells(first_cell: u32) {
    for (var slot = ups_thread; slot < UPS_CACHE_SLOTS; slot += UPS_THREADS) {
        atomicStore(&ups_cache_tags[slot], 0u);
        ups_local_counters_clear(slot * UPS_AMOUNT_WORDS);
    }
}

fn ups_add_to_cell(cell: u32, amount: vec2u) {
    // Fibonacci hashing spreads neighbouring cells over the slots.
    let slot = (cell * 0x9e3779b9u) >> (32u - UPS_CACHE_BITS);
    let own = UPS_IS_CLAIMED | (cell + 1u);
    var holder = atomicOr(&ups_cache_tags[slot], UPS_IS_CLAIMED);
    if holder == 0u {
        holder = own;
        atomicStore(&ups_cache_tags[slot], own);
    }
    // A thread that finds the slot claimed but not yet tagged goes to the totals, which is always correct.
    if holder == own {
        ups_local_counters_add(slot * UPS_AMOUNT_WORDS, amount);
    } else {
        ups_add_to_total(cell, amount);
    }
}

fn ups_flush_local_cells() {
    for (var slot = ups_thread; slot < UPS_CACHE_SLOTS; slot += UPS_THREADS) {
        // A slot that nobody claimed gives the cell UPS_NONE, with an amount of zero.
        let cell = atomicLoad(&ups_cache_tags[slot]) % UPS_IS_CLAIMED - 1u;
        ups_add_to_total(cell, ups_local_counters_get(slot * UPS_AMOUNT_WORDS));
    }
}

#endif

// ---- The kernel ----

fn ups_packed_word(word: u32, i: u32) -> u32 {
    return ups_input[ups_params.input_at + word];
}

// Extracts an element from its word, and widens it to the bits of a u32, an i32 or an f32.
fn ups_unpacked_value(word: u32, element: u32) -> u32 {
    if UPS_HALF_FRACTION > 0u {
        return ups_widened(ups_extract(vec2(word), element).x, UPS_HALF_FRACTION);
    }
    if UPS_IS_SIGNED != 0u {
        return bitcast<u32>(extractBits(bitcast<i32>(word), ups_shift_of(element), UPS_BITS));
    }
    return ups_extract(vec2(word), element).x;
}

fn ups_row_of_element(index: u32) -> u32 {
    return select(0u, index / ups_params.row_length, UPS_HAS_ROWS);
}

// Step 2, for one tile of words. `is_full` says that every element lies within the count. It is a literal at each
// call, so the compiler drops the comparisons with the count from that copy of the function.
fn ups_count_tile(words: UpsSpan, count: u32, is_full: bool) {
    var packed: array<u32, UPS_ITEMS>;
    ups_packed_load(&packed, UpsSpan(words.first, select(words.len, UPS_TILE, is_full)));
    var entries: array<ups_own_Entry, UPS_THREAD_ELEMENTS>;
    for (var i = 0u; i < UPS_THREAD_ELEMENTS; i++) { // unroll
        let index = (words.first + ups_striped(i / UPS_PER_WORD)) * UPS_PER_WORD + i % UPS_PER_WORD;
        let bin = ups_value_bin(ups_unpacked_value(packed[i / UPS_PER_WORD], i));
        let cell = (ups_row_of_element(index) * UPS_CHANNELS + index % UPS_CHANNELS) * ups_params.bins + bin;
        let counts = (is_full | (index < count)) & (bin < ups_params.bins);
        // An element that does not count still computes an amount, to avoid a branch, so its indices must be valid.
        entries[i] = ups_own_Entry(counts, cell, ups_amount(min(index, count - 1u), select(0u, cell, counts)));
    }
    ups_own_tally(entries);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_count_values(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let count = ups_count();
    let words = ups_div_ceil(count, UPS_PER_WORD);
    // The kernel divides the live words itself, in whole tiles, because the count may be known only on the GPU.
    let share = ups_div_ceil(ups_div_ceil(words, UPS_TILE), ups_params.workgroups) * UPS_TILE;
    let span = ups_part(UpsSpan(0u, words), (ups_params.first_workgroup + group.x) * share, share);
    if span.len > 0u {
        ups_clear_local_cells(ups_row_of_element(span.first * UPS_PER_WORD) * UPS_CHANNELS * ups_params.bins);
    }
    workgroupBarrier();
    for (var done = 0u; done < span.len; done += UPS_TILE) {
        let tile = ups_part(span, done, UPS_TILE);
        if UPS_PER_WORD > 1u && (tile.first + UPS_TILE) <= count / UPS_PER_WORD {
            ups_count_tile(tile, count, true);
        } else {
            ups_count_tile(tile, count, false);
        }
    }
    workgroupBarrier();
    if span.len > 0u {
        ups_flush_local_cells();
    }
}
