// Turns index tuples into row numbers, for scatters and gathers alike. A tuple to skip gets
// `row_count`, which sorts after every row.

#needs UPS_THREADS, UPS_ITEMS
#import core/count
#import scatter_nd/picks/*

@group(0) @binding(2) var<storage, read> ups_indices: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_rows: array<u32>;
@group(0) @binding(4) var<storage, read_write> ups_status: array<atomic<u32>>;
// The chunk's share of a count that lives on the GPU.
@group(0) @binding(5) var<storage, read_write> ups_live: array<u32>;

var<workgroup> ups_bad_count: atomic<u32>;
var<workgroup> ups_first_bad: atomic<u32>;

fn ups_load_index(tuple: u32, axis: u32) -> vec2u {
    let at = ups_params.indices_at + (tuple * ups_params.depth + axis) * ups_params.index_words;
    let low = ups_indices[at];
    let last = ups_indices[at + ups_params.index_words - 1u];
    return vec2u(low, select(0u - (low >> 31u) * ups_params.index_signed, last, ups_params.index_words == 2u));
}

// The nearest position on the axis, and 1 if the index is out of range.
fn ups_position_on_axis(index: vec2u, bound: u32) -> vec2u {
    if index.y >> 31u == 0u {
        return select(vec2u(bound - 1u, 1u), vec2u(index.x, 0u), index.y == 0u && index.x < bound);
    }
    let fits = index.y == 0xffffffffu && ~index.x < bound;
    return select(vec2u(0u, 1u), vec2u(index.x + bound, 0u), fits);
}

// One pair of atomics a workgroup, however many of its tuples are bad.
fn ups_report_bad(thread: u32, bad_count: u32, first_bad: u32) {
    if thread == 0u {
        atomicStore(&ups_bad_count, 0u);
        atomicStore(&ups_first_bad, UPS_NONE);
    }
    workgroupBarrier();
    if bad_count > 0u {
        atomicAdd(&ups_bad_count, bad_count);
        atomicMin(&ups_first_bad, first_bad);
    }
    workgroupBarrier();
    if thread == 0u && atomicLoad(&ups_bad_count) > 0u {
        atomicAdd(&ups_status[ups_params.status_at], atomicLoad(&ups_bad_count));
        atomicMin(&ups_status[ups_params.status_at + 1u], atomicLoad(&ups_first_bad));
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_resolve(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = (ups_params.first_workgroup + group.x) * UPS_THREADS * UPS_ITEMS + thread;
    let live = min(max(ups_count(), ups_params.first_tuple) - ups_params.first_tuple, ups_params.tuples);
    if first == 0u && ups_params.count_at != UPS_NONE {
        ups_live[0] = live;
    }

    var rows: array<u32, UPS_ITEMS>;
    var bad: array<u32, UPS_ITEMS>;
    if ups_params.tuples_per_batch != ups_params.count_limit {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            rows[i] = (ups_params.first_tuple + first + i * UPS_THREADS) / ups_params.tuples_per_batch;
        }
    }
    for (var axis = 0u; axis < ups_params.depth && first < live; axis++) {
        let bound = ups_params.bounds[axis / 4u][axis % 4u];
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let located = ups_position_on_axis(ups_load_index(min(first + i * UPS_THREADS, live - 1u), axis), bound);
            rows[i] = rows[i] * bound + located.x;
            bad[i] |= located.y;
        }
    }

    var bad_count = 0u;
    var first_bad = UPS_NONE;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let tuple = first + i * UPS_THREADS;
        if tuple < live {
            // An empty axis has no position to clamp to; then `row_count` is zero.
            let row = min(ups_picked_row(rows[i], ups_params.first_tuple + tuple), ups_params.row_count);
            ups_rows[tuple] = select(row, ups_params.row_count, bad[i] > ups_params.clamps);
            bad_count += bad[i];
            first_bad = min(first_bad, select(UPS_NONE, ups_params.first_tuple + tuple, bad[i] != 0u));
        }
    }
    if ups_params.status_at != UPS_NONE {
        ups_report_bad(thread, bad_count, first_bad);
    }
}
