// Reorders narrow slices by the region of the data that they go to. Random updates of data far
// larger than the cache each cost a trip to memory; region by region, they share those trips.
//
// ups_count_bins sizes the bins, and finds out whether the rows are strewn at all. If they are,
// ups_fill_bins fills the bins. It also hands the count to one of the two dispatches that follow:
// the one for the slices as they came, or the one for the bins.

struct UpsParams {
    first_workgroup: u32,
    count_at: u32,
    count_limit: u32,
    rows_per_bin_log2: u32,
    width: u32,
    source_at: u32,
}

// Zero at the start.
struct UpsTally {
    sizes: array<atomic<u32>, UPS_BINS>,
    filled: array<atomic<u32>, UPS_BINS>,
    // The bins that a tile reaches, summed over the tiles.
    reach: atomic<u32>,
}

@group(0) @binding(0) var<uniform> ups_params: UpsParams;
@group(0) @binding(2) var<storage, read> ups_rows: array<u32>;
@group(0) @binding(3) var<storage, read> ups_source: array<u32>;
@group(0) @binding(4) var<storage, read_write> ups_tally: UpsTally;
@group(0) @binding(5) var<storage, read_write> ups_binned_rows: array<u32>;
@group(0) @binding(6) var<storage, read_write> ups_binned_slices: array<u32>;
@group(0) @binding(7) var<storage, read_write> ups_next_counts: array<u32>;

const UPS_TILE = UPS_THREADS * UPS_ITEMS;

var<workgroup> ups_tile_len: u32;
var<workgroup> ups_tile_reach: atomic<u32>;
var<workgroup> ups_tile_sizes: array<atomic<u32>, UPS_BINS>;
var<workgroup> ups_sizes: array<u32, UPS_BINS>;
// Where a bin starts in the stage, and what takes a place in the stage to its place in memory.
var<workgroup> ups_starts: array<u32, UPS_BINS>;
var<workgroup> ups_moves: array<u32, UPS_BINS>;
var<workgroup> ups_stage: array<u32, UPS_TILE>;

var<private> ups_own_rows: array<u32, UPS_ITEMS>;
var<private> ups_places: array<u32, UPS_ITEMS>;

fn ups_bin_of(row: u32) -> u32 {
    return min(row >> ups_params.rows_per_bin_log2, UPS_BINS - 1u);
}

// Clears the tile's sizes, and returns how many of `count` tuples it has.
fn ups_open_tile(first: u32, thread: u32, count: u32) -> u32 {
    if thread < UPS_BINS {
        atomicStore(&ups_tile_sizes[thread], 0u);
    }
    if thread == 0u {
        atomicStore(&ups_tile_reach, 0u);
        ups_tile_len = min(max(count, first) - first, UPS_TILE);
    }
    return workgroupUniformLoad(&ups_tile_len);
}

// Loads the tile's rows, and gives each a place among those of its bin.
fn ups_rank(first: u32, thread: u32, len: u32) {
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_own_rows[i] = ups_rows[first + min(thread + i * UPS_THREADS, len - 1u)];
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if thread + i * UPS_THREADS < len {
            ups_places[i] = atomicAdd(&ups_tile_sizes[ups_bin_of(ups_own_rows[i])], 1u);
        }
    }
    workgroupBarrier();
}

@compute @workgroup_size(UPS_THREADS)
fn ups_count_bins(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = (ups_params.first_workgroup + group.x) * UPS_TILE;
    let len = ups_open_tile(first, thread, ups_count());
    if len == 0u {
        return;
    }
    ups_rank(first, thread, len);
    if thread < UPS_BINS && atomicLoad(&ups_tile_sizes[thread]) > 0u {
        atomicAdd(&ups_tally.sizes[thread], atomicLoad(&ups_tile_sizes[thread]));
        atomicAdd(&ups_tile_reach, 1u);
    }
    workgroupBarrier();
    if thread == 0u {
        atomicAdd(&ups_tally.reach, atomicLoad(&ups_tile_reach));
    }
}

// Takes room for the tile's share of `bin`.
fn ups_reserve(bin: u32) {
    var in_memory = atomicAdd(&ups_tally.filled[bin], atomicLoad(&ups_tile_sizes[bin]));
    var in_stage = 0u;
    for (var earlier = 0u; earlier < bin; earlier++) {
        in_memory += ups_sizes[earlier];
        in_stage += atomicLoad(&ups_tile_sizes[earlier]);
    }
    ups_starts[bin] = in_stage;
    ups_moves[bin] = in_memory - in_stage;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_fill_bins(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = (ups_params.first_workgroup + group.x) * UPS_TILE;
    let is_strewn = atomicLoad(&ups_tally.reach) > ups_div_ceil(ups_count(), UPS_TILE) * (UPS_BINS / 4u);
    let count = select(0u, ups_count(), is_strewn);
    if first + thread == 0u {
        ups_next_counts[0] = ups_count() - count;
        ups_next_counts[1] = count;
    }
    if thread < UPS_BINS {
        ups_sizes[thread] = atomicLoad(&ups_tally.sizes[thread]);
    }
    let len = ups_open_tile(first, thread, count);
    if len == 0u {
        return;
    }
    ups_rank(first, thread, len);
    if thread < UPS_BINS {
        ups_reserve(thread);
    }
    workgroupBarrier();

    // The rows and then each column pass through the stage, so that neighbouring threads write
    // neighbouring words.
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if thread + i * UPS_THREADS < len {
            ups_places[i] += ups_starts[ups_bin_of(ups_own_rows[i])];
            ups_stage[ups_places[i]] = ups_own_rows[i];
        }
    }
    workgroupBarrier();
    var positions: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let place = thread + i * UPS_THREADS;
        if place < len {
            positions[i] = place + ups_moves[ups_bin_of(ups_stage[place])];
            ups_binned_rows[positions[i]] = ups_stage[place];
        }
    }
    for (var column = 0u; column < ups_params.width; column++) {
        var values: array<u32, UPS_ITEMS>;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let tuple = first + min(thread + i * UPS_THREADS, len - 1u);
            values[i] = ups_source[ups_params.source_at + tuple * ups_params.width + column];
        }
        workgroupBarrier();
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if thread + i * UPS_THREADS < len {
                ups_stage[ups_places[i]] = values[i];
            }
        }
        workgroupBarrier();
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if thread + i * UPS_THREADS < len {
                ups_binned_slices[positions[i] * ups_params.width + column] = ups_stage[thread + i * UPS_THREADS];
            }
        }
    }
}
