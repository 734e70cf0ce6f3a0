// The histogram's main kernel. `cells.wgsl` explains cells, amounts and totals.
//
// Each workgroup takes one contiguous span of the input:
//
// 1. It clears its own cells in workgroup memory.
// 2. For each tile of the span, a thread loads packed words, finds the cell of each element, and atomically adds
//    the element's amount to the workgroup's copy of that cell.
// 3. It adds its own cells to the totals.
//
// Spans and tiles are measured in words, among which a 64-bit value counts as one.
//
// The Rust code chooses how the workgroup holds its cells (`histogram_cells`), and gives the parameters of
// `CountParams` and `SpanParams`. Where a row has too many cells for workgroup memory, it prefers `strips.wgsl`.

#needs UPS_THREAD_VALUES  // The number of elements in a thread's items, which `input.wgsl` explains.
#import core/count
#import histogram/cells
#import histogram/values
#import workgroup/tile
#import workgroup/load as ups_packed: Item = UpsBits, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_packed_word
#import core/tally as ups_own: ITEMS = UPS_THREAD_VALUES, JOINS = UPS_JOINS_EQUAL, join = ups_totals_join,
    deposit = ups_add_to_cell

// The number of interleaved channels.
override UPS_CHANNELS: u32 = 1u;
// Whether there are several rows. A single row is spared a division for each element.
override UPS_HAS_ROWS: bool = false;
// Whether whole tiles have a copy of the code to themselves, which compares no index with the count.
override UPS_HAS_FULL_TILES: bool = false;

// ---- The workgroup's own cells ----
//
// Both alternatives give three functions. `ups_clear_local_cells(first_cell)` starts with the first cell of the
// workgroup's first row, `ups_add_to_cell(cell, amount)` adds an amount, and `ups_flush_local_cells()` adds what
// the workgroup holds to the totals.

#choice histogram_cells: privatized, cached
#if histogram_cells == privatized

// The workgroup holds all `local_cells` cells of the rows that its span touches. Where there is room it holds each
// cell `copies` times, side by side, and neighbouring threads take different copies. With 32 copies of one word, no
// two of 32 neighbouring threads meet in a memory bank, whatever their values are.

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

#needs UPS_CACHE_BITS

// `ups_local_cells` holds the amount in each slot.
const UPS_CACHE_SLOTS = 1u << UPS_CACHE_BITS;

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

fn ups_packed_word(word: u32, i: u32) -> UpsBits {
    return ups_input_item(word);
}

fn ups_row_of_element(index: u32) -> u32 {
    return select(0u, index / ups_params.row_length, UPS_HAS_ROWS);
}

// Step 2, for one tile of words. The elements from `end` on do not count. `is_full` says that the tile has none of
// those. It is a literal at each call, so the compiler drops the comparisons from that copy of the function.
fn ups_count_tile(words: UpsSpan, end: u32, is_full: bool) {
    var packed: array<UpsBits, UPS_ITEMS>;
    ups_packed_load(&packed, UpsSpan(words.first, select(words.len, UPS_TILE, is_full)));
    var values: UpsThreadValues;
    for (var i = 0u; i < UPS_THREAD_VALUES; i++) { // unroll
        values[i] = ups_unpacked_value(packed[i / UPS_PER_WORD], i);
    }
    var bins = ups_find_bins(values);
    var entries: array<ups_own_Entry, UPS_THREAD_VALUES>;
    for (var i = 0u; i < UPS_THREAD_VALUES; i++) { // unroll
        let index = (words.first + ups_striped(i / UPS_PER_WORD)) * UPS_PER_WORD + i % UPS_PER_WORD;
        let cell = (ups_row_of_element(index) * UPS_CHANNELS + index % UPS_CHANNELS) * ups_params.bins + bins[i];
        let counts = (is_full | (index < end)) & (bins[i] < ups_params.bins);
        // An element that does not count still computes an amount, to avoid a branch, so its indices must be valid.
        entries[i] = ups_own_Entry(counts, cell, ups_amount(min(index, end - 1u), select(0u, cell, counts)));
    }
    ups_own_tally(entries);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_count_values(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let count = ups_count();
    let words = ups_div_ceil(count, UPS_PER_WORD);
    // The kernel divides the live words itself, because the count may be known only on the GPU. A share is whole
    // tiles, unless so many words would touch more rows than the workgroup has cells for.
    let even_share = ups_div_ceil(ups_div_ceil(words, UPS_TILE), ups_params.workgroups) * UPS_TILE;
    let share = min(even_share, ups_params.longest_share);
    let span = ups_part(UpsSpan(0u, words), (ups_params.first_workgroup + group.x) * share, share);
    let end = min((span.first + span.len) * UPS_PER_WORD, count);
    if span.len > 0u {
        ups_clear_local_cells(ups_row_of_element(span.first * UPS_PER_WORD) * UPS_CHANNELS * ups_params.bins);
    }
    workgroupBarrier();
    for (var done = 0u; done < span.len; done += UPS_TILE) {
        let tile = ups_part(span, done, UPS_TILE);
        if UPS_HAS_FULL_TILES && (tile.first + UPS_TILE) <= end / UPS_PER_WORD {
            ups_count_tile(tile, end, true);
        } else {
            ups_count_tile(tile, end, false);
        }
    }
    workgroupBarrier();
    if span.len > 0u {
        ups_flush_local_cells();
    }
}
