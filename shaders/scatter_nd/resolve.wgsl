// The first kernel of most scatters and gathers. It turns index tuples into row numbers, so that the later kernels
// need to know nothing about shapes or index types.
//
// The data is seen as a matrix: a tuple of `depth` indices picks a row by the first `depth` axes, and the remaining
// axes are that row's columns. Each thread takes UPS_ITEMS tuples, and for each of them it
//
// 1. starts from the number of the tuple's batch, which is 0 unless a gather has batch axes;
// 2. checks each index against its axis, and appends it to the row number in row-major order;
// 3. writes the row to `ups_rows`. A tuple that must be skipped gets `row_count`, which sorts after every real row;
// 4. counts the tuples that had an index out of range, for the caller's status.
//
// A dispatch handles one chunk of the tuples. The parameters are `ResolveParams`, `IndexParams` and
// `ElementParams` in crates/scatter-nd/src/kernels.rs. Read tile.wgsl next.

#needs UPS_THREADS, UPS_ITEMS
#import scatter_nd/indices

// Whether a tuple picks a row (ScatterND, GatherND), or a single index picks an element (ScatterElements,
// GatherElements).
#choice scatter_picks: rows, elements

// The row that each of the chunk's tuples picks.
@group(0) @binding(3) var<storage, read_write> ups_rows: array<u32>;
// Two words: the number of bad tuples, and the number of the first one.
@group(0) @binding(4) var<storage, read_write> ups_status: array<atomic<u32>>;
// If the count is on the GPU, this word receives how many of the chunk's tuples are live, for the later kernels.
@group(0) @binding(5) var<storage, read_write> ups_live: array<u32>;

var<workgroup> ups_bad_count: atomic<u32>;
var<workgroup> ups_first_bad: atomic<u32>;

#if scatter_picks == rows

// A tuple's position among the indexed axes is already its row.
fn ups_picked_row(position: u32, tuple: u32) -> u32 {
    return position;
}

#else

// In ScatterElements and GatherElements every element of the data is a row of its own. The index gives the
// element's `position` along one axis. Its other coordinates are those of the index within the tensor of indices,
// which this function recovers from the index's number, `tuple`.
//
// `sizes` and `strides` list the axes from the last to the first. The indexed axis has a stride of zero there.
fn ups_picked_row(position: u32, tuple: u32) -> u32 {
    var element = position * ups_params.axis_stride;
    var rest = tuple;
    for (var axis = 0u; axis < ups_params.axes; axis++) {
        let size = ups_params.sizes[axis / 4u][axis % 4u];
        element += rest % size * ups_params.strides[axis / 4u][axis % 4u];
        rest /= size;
    }
    return element;
}

#endif

// Adds every thread's bad tuples to the status. They are combined in workgroup memory first, so that a workgroup
// needs only two global atomics however many of its tuples are bad.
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
    let live = ups_live_tuples();
    if first == 0u && ups_params.count_at != UPS_NONE {
        ups_live[0] = live;
    }

    var rows: array<u32, UPS_ITEMS>;
    var bad: array<u32, UPS_ITEMS>;
    // If all the tuples are in one batch, the division can be skipped.
    if ups_params.tuples_per_batch != ups_params.count_limit {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            rows[i] = (ups_params.first_tuple + first + i * UPS_THREADS) / ups_params.tuples_per_batch;
        }
    }
    for (var axis = 0u; axis < ups_params.depth && first < live; axis++) {
        let bound = ups_params.bounds[axis / 4u][axis % 4u];
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let index = ups_load_index(min(first + i * UPS_THREADS, live - 1u) * ups_params.depth + axis);
            let located = ups_position_on_axis(index, bound);
            rows[i] = rows[i] * bound + located.x;
            bad[i] |= located.y;
        }
    }

    var bad_count = 0u;
    var first_bad = UPS_NONE;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let tuple = first + i * UPS_THREADS;
        if tuple < live {
            ups_rows[tuple] = ups_row_or_skip(ups_picked_row(rows[i], ups_params.first_tuple + tuple), bad[i]);
            bad_count += bad[i];
            first_bad = min(first_bad, select(UPS_NONE, ups_params.first_tuple + tuple, bad[i] != 0u));
        }
    }
    if ups_params.status_at != UPS_NONE {
        ups_report_bad(thread, bad_count, first_bad);
    }
}
