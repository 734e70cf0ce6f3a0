// Partitions the updates of a scatter into UPS_BINS bins, by the region of the data that they go to. When rows are
// narrow and the data is far larger than the cache, every random update misses the cache. Applied one region after
// another, the updates share cache lines.
//
// This is one pass of an unstable counting sort, in two kernels that run between resolve.wgsl and the scatter:
//
// 1. ups_count_bins makes a histogram of the bins. It also measures how many bins a tile reaches.
// 2. ups_fill_bins copies the rows and their slices to the bins, unless the tiles reach so few bins that the
//    updates already lie close together.
//
// Only the GPU knows whether step 2 did anything. So Rust records the scatter twice, for the original slices and
// for the binned ones, and ups_fill_bins gives one of the two a count of zero.
//
// The parameters are `BinParams` in crates/scatter-nd/src/kernels.rs.

#needs UPS_BINS
#import core/count
#import workgroup/tile
#import workgroup/load as ups_own_rows: Item = u32, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_row_of
#import workgroup/load as ups_own_column: Item = u32, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_in_column
#import workgroup/histogram as ups_tile_bins: BINS = UPS_BINS
#import workgroup/stage_plain as ups_stage: WORDS = UPS_TILE
#import workgroup/permute as ups_stage: ITEMS = UPS_ITEMS, place = ups_striped, put = ups_stage_put, get = ups_stage_get
#import workgroup/broadcast as ups_tile_len: WORDS = 1u

// The counters that all workgroups share. Rust zeroes them before the first kernel.
struct UpsBins {
    // The number of tuples in each bin.
    sizes: array<atomic<u32>, UPS_BINS>,
    // How many places of each bin have been reserved so far.
    filled: array<atomic<u32>, UPS_BINS>,
    // The number of bins that a tile has tuples in, summed over all tiles.
    reach: atomic<u32>,
}

// The input: each tuple's row, and its slice of `width` words.
@group(0) @binding(2) var<storage, read> ups_rows: array<u32>;
@group(0) @binding(3) var<storage, read> ups_source: array<u32>;
@group(0) @binding(4) var<storage, read_write> ups_bins: UpsBins;
// The output: the same rows and slices, ordered by bin.
@group(0) @binding(5) var<storage, read_write> ups_binned_rows: array<u32>;
@group(0) @binding(6) var<storage, read_write> ups_binned_slices: array<u32>;
// The counts of the two scatters that follow: first that of the original slices, then that of the binned ones.
@group(0) @binding(7) var<storage, read_write> ups_next_counts: array<u32>;

// The number of bins that this tile has tuples in.
var<workgroup> ups_tile_reach: atomic<u32>;
// A copy of `ups_bins.sizes`.
var<workgroup> ups_sizes: array<u32, UPS_BINS>;
// Where each bin starts in the stage, the workgroup memory through which the tile is reordered.
var<workgroup> ups_bin_starts: array<u32, UPS_BINS>;
// For each bin, what to add to a slot of the stage to get its position in the output.
var<workgroup> ups_stage_to_memory: array<u32, UPS_BINS>;

// The column of the slices that ups_in_column reads.
var<private> ups_column: u32;

fn ups_row_of(tuple: u32, i: u32) -> u32 {
    return ups_rows[tuple];
}

fn ups_in_column(tuple: u32, i: u32) -> u32 {
    return ups_source[ups_params.source_at + tuple * ups_params.width + ups_column];
}

// The row of a skipped tuple may lie past the last bin, hence the `min`.
fn ups_bin_of(row: u32) -> u32 {
    return min(row >> ups_params.rows_per_bin_log2, UPS_BINS - 1u);
}

// Clears the tile's histogram, and returns the tile's share of `count` tuples. The length is broadcast so that WGSL
// knows it to be uniform, which allows an early return before a barrier.
fn ups_open_tile(group: u32, count: u32) -> UpsSpan {
    let first = (ups_params.first_workgroup + group) * UPS_TILE;
    ups_tile_bins_clear();
    if ups_is_leader {
        atomicStore(&ups_tile_reach, 0u);
        ups_tile_len_put(0u, ups_part(UpsSpan(0u, count), first, UPS_TILE).len);
    }
    return UpsSpan(first, ups_tile_len_get()[0]);
}

// Loads the tile's rows and adds them to the tile's histogram. Returns each row's rank among the tile's rows in the
// same bin.
fn ups_rank_in_bins(rows: ptr<function, array<u32, UPS_ITEMS>>, span: UpsSpan) -> array<u32, UPS_ITEMS> {
    ups_own_rows_load(rows, span);
    var ranks: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_striped(i) < span.len {
            ranks[i] = ups_tile_bins_add(ups_bin_of((*rows)[i]));
        }
    }
    workgroupBarrier();
    return ranks;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_count_bins(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let span = ups_open_tile(group.x, ups_count());
    if span.len == 0u {
        return;
    }
    var rows: array<u32, UPS_ITEMS>;
    ups_rank_in_bins(&rows, span);
    if ups_thread < UPS_BINS && ups_tile_bins_count(ups_thread) > 0u {
        atomicAdd(&ups_bins.sizes[ups_thread], ups_tile_bins_count(ups_thread));
        atomicAdd(&ups_tile_reach, 1u);
    }
    workgroupBarrier();
    if ups_is_leader {
        atomicAdd(&ups_bins.reach, atomicLoad(&ups_tile_reach));
    }
}

// Reserves places in the output for the tile's tuples in `bin`, and works out where they lie in the stage.
fn ups_reserve(bin: u32) {
    var in_memory = atomicAdd(&ups_bins.filled[bin], ups_tile_bins_count(bin));
    var in_stage = 0u;
    for (var earlier = 0u; earlier < bin; earlier++) {
        in_memory += ups_sizes[earlier];
        in_stage += ups_tile_bins_count(earlier);
    }
    ups_bin_starts[bin] = in_stage;
    ups_stage_to_memory[bin] = in_memory - in_stage;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_fill_bins(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    // Binning pays only if the average tile reaches more than a quarter of the bins.
    let is_spread_out = atomicLoad(&ups_bins.reach) > ups_div_ceil(ups_count(), UPS_TILE) * (UPS_BINS / 4u);
    let count = select(0u, ups_count(), is_spread_out);
    if ups_params.first_workgroup + group.x + ups_thread == 0u {
        ups_next_counts[0] = ups_count() - count;
        ups_next_counts[1] = count;
    }
    if ups_thread < UPS_BINS {
        ups_sizes[ups_thread] = atomicLoad(&ups_bins.sizes[ups_thread]);
    }
    let span = ups_open_tile(group.x, count);
    if span.len == 0u {
        return;
    }
    // `words` holds the thread's rows at first, and later one column of its slices after another.
    var words: array<u32, UPS_ITEMS>;
    var slots = ups_rank_in_bins(&words, span);
    if ups_thread < UPS_BINS {
        ups_reserve(ups_thread);
    }
    workgroupBarrier();

    // The rows, and then each column of the slices, are put into bin order in the stage. Neighbouring threads then
    // write neighbouring positions of the output.
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        slots[i] = select(ups_striped(i), slots[i] + ups_bin_starts[ups_bin_of(words[i])], ups_striped(i) < span.len);
        ups_stage_put(slots[i], words[i]);
    }
    workgroupBarrier();
    var positions: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_striped(i) < span.len {
            words[i] = ups_stage_get(ups_striped(i));
            positions[i] = ups_striped(i) + ups_stage_to_memory[ups_bin_of(words[i])];
            ups_binned_rows[positions[i]] = words[i];
        }
    }
    for (var column = 0u; column < ups_params.width; column++) {
        ups_column = column;
        ups_own_column_load(&words, span);
        ups_stage_permute(&words, slots);
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if ups_striped(i) < span.len {
                ups_binned_slices[positions[i] * ups_params.width + column] = words[i];
            }
        }
    }
}
