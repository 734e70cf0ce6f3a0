// Addressing for the kernels that move elements, which mostly run after resolve.wgsl has turned the tuples into rows.
// `Method` in crates/scatter-nd/src/method.rs chooses among them:
//
//   direct.wgsl                  gathers, and scatters that take each update straight to memory
//   combine.wgsl                 scatters that first combine duplicates in workgroup memory
//   walk.wgsl, long_walk.wgsl    scatters whose tuples have been sorted by row
//   add_exactly.wgsl             the sums of a mean of integers or 16-bit floats
//   reset.wgsl                   sets the picked rows to the reduction's identity
//
// These kernels share a few words:
//
//   row        the part of the data that one tuple picks: `width` elements
//   slice      the `width` elements of the updates, or of a gather's output, that belong to one tuple
//   position   an index into `ups_rows`, which is also the tuple's number in the chunk unless the rows are sorted
//   cell       an element of the target, counted from the start of the target's window
//
// The work is a matrix with a line for each position and a column for each element of a slice. A workgroup takes
// one tile of that matrix. Its threads t0, t1, ... lie across a strip of columns, so that neighbouring threads
// touch neighbouring elements. With six threads and a strip of three:
//
//               <- strip -> <- strip ->       a tile is UPS_COLUMNS strips wide
//   position  | t0 t1 t2  | t0 t1 t2  |  \    one step covers UPS_THREADS / strip lines
//           | | t3 t4 t5  | t3 t4 t5  |  /
//           v | t0 t1 t2  | t0 t1 t2  |       a tile is `steps` steps high
//
// A tensor may be larger than a binding, so the source and the target are each bound as a window. Rust makes a
// dispatch for every pair of windows, and an element is moved by the dispatch whose windows hold both its source
// and its target. The parameters are `TileParams` in crates/scatter-nd/src/kernels.rs.

#needs UPS_THREADS, UPS_COLUMNS
#import core/count
#import core/read as ups_slices: words = ups_source

// Makes every update 1 instead of reading it. A sum then counts the tuples of each row, as a mean needs.
override UPS_COUNTS: bool = false;

// Where the rows come from. Both alternatives give two functions. `ups_live_positions()` returns the number of live
// positions in the chunk, and `ups_row_at(position)` returns a row, or `row_count` for a tuple that is skipped.
#choice scatter_rows: resolved, from_indices
#if scatter_rows == resolved

// The row at each position, as resolve.wgsl has written it.
@group(0) @binding(2) var<storage, read> ups_rows: array<u32>;

fn ups_live_positions() -> u32 {
    return ups_count();
}

fn ups_row_at(position: u32) -> u32 {
    return ups_rows[position];
}

#else

// Each tuple is a single index, which the kernel reads itself. That saves writing the rows and reading them again.
// The kernel also takes `IndexParams` and `ElementParams`.

#import scatter_nd/indices

fn ups_live_positions() -> u32 {
    return ups_live_tuples();
}

// This is what resolve.wgsl does for elements, but for at most three axes. Without a loop over them, the loads of
// several positions can be in flight together.
fn ups_row_at(position: u32) -> u32 {
    let located = ups_position_on_axis(ups_load_index(position), ups_params.axis_size);
    let tuple = ups_params.first_tuple + position;
    let sizes = max(ups_params.sizes[0].xy, vec2(1u));
    let coordinates = vec3(tuple % sizes.x, tuple / sizes.x % sizes.y, tuple / sizes.x / sizes.y);
    let row = located.x * ups_params.axis_stride + dot(coordinates, ups_params.strides[0].xyz);
    return ups_row_or_skip(row, located.y);
}

#endif

// If the rows have been sorted, the tuple that each position came from.
@group(0) @binding(3) var<storage, read> ups_order: array<u32>;
// A window of the updates in a scatter, or of the data in a gather.
@group(0) @binding(4) var<storage, read> ups_source: array<u32>;

// A thread's share of the matrix: one column, at every `step`-th position from `position` on. `end` is the number
// of live positions in the chunk, or 0 for a thread that has no work.
struct UpsPlace {
    position: u32,
    column: u32,
    step: u32,
    end: u32,
}

// Returns the share of `thread` in the tile of workgroup `group`.
fn ups_place(group: u32, thread: u32) -> UpsPlace {
    let tile = ups_params.first_workgroup + group;
    let step = UPS_THREADS / ups_params.strip;
    let line = thread / ups_params.strip;
    let down = tile / ups_params.tiles_across;
    let across = tile - down * ups_params.tiles_across;
    // This is the tile's first column plus `thread % strip`, written without a second division.
    let column = (across * UPS_COLUMNS - line) * ups_params.strip + thread;
    let end = select(0u, ups_live_positions(), line < step && column < ups_params.width);
    return UpsPlace(ups_params.first_position + down * step * ups_params.steps + line, column, step, end);
}

// Whether the tile of workgroup `group` lies past the live positions. Its first thread has the first position.
fn ups_is_idle_tile(group: u32) -> bool {
    let place = ups_place(group, 0u);
    return place.position >= place.end;
}

// Returns the index of an element of the data, or UPS_NONE if `row` is the mark of a skipped tuple.
fn ups_in_data(row: u32, column: u32) -> u32 {
    return select(UPS_NONE, row * ups_params.width + column, row < ups_params.row_count);
}

// Returns the index of an element of the updates, or of a gather's output. `tuple` counts from the chunk's start.
fn ups_in_slices(tuple: u32, column: u32) -> u32 {
    return (ups_params.first_tuple + tuple) * ups_params.width + column;
}

// Whether an element of the source tensor lies in the window that this dispatch binds.
fn ups_is_in_source(element: u32) -> bool {
    return element - ups_params.source_first < ups_params.source_len;
}

// Returns the cell of an element of the target tensor, or UPS_NONE if the element lies outside the window.
fn ups_cell_of(element: u32) -> u32 {
    let cell = element - ups_params.target_first;
    return select(UPS_NONE, cell, cell < ups_params.target_len);
}

// Loads an element of the source tensor. For one outside the window it loads the window's first element instead, so
// that callers can load without a branch and discard the value later.
fn ups_load_source(element: u32) -> vec2u {
    let index = select(0u, element - ups_params.source_first, ups_is_in_source(element));
    return ups_slices_read(ups_params.source_at, index);
}
