// What the kernels that move slices share. Their work is a matrix with a line for each position in
// a chunk of tuples, and a column for each element of a slice. A workgroup takes a tile of it:
//
//             <- strip -> <- strip ->       UPS_COLUMNS times
//   position  | t0 t1 t2 | t0 t1 t2 |
//           | | t3 t4 t5 | t3 t4 t5 |       UPS_THREADS / strip lines a step
//           v | t0 t1 t2 | t0 t1 t2 |
//
// The source and the target are windows of their tensors, since a tensor may outgrow a binding. An
// element is moved by the dispatch whose windows hold both of its ends.

#needs UPS_THREADS, UPS_COLUMNS
#import core/count
#import core/read as ups_slices: words = ups_source

// Every update is 1, which counts the tuples of each row.
override UPS_COUNTS: bool = false;

// The row at each position and, once the rows are sorted, the tuple that it came from.
@group(0) @binding(2) var<storage, read> ups_rows: array<u32>;
@group(0) @binding(3) var<storage, read> ups_order: array<u32>;
@group(0) @binding(4) var<storage, read> ups_source: array<u32>;

// A thread's first element, the positions between its steps, and where its positions end.
struct UpsPlace {
    position: u32,
    column: u32,
    step: u32,
    end: u32,
}

fn ups_place(group: u32, thread: u32) -> UpsPlace {
    let tile = ups_params.first_workgroup + group;
    let step = UPS_THREADS / ups_params.strip;
    let line = thread / ups_params.strip;
    let down = tile / ups_params.tiles_across;
    let across = tile - down * ups_params.tiles_across;
    let column = (across * UPS_COLUMNS - line) * ups_params.strip + thread;
    let end = select(0u, ups_count(), line < step && column < ups_params.width);
    return UpsPlace(ups_params.first_position + down * step * ups_params.steps + line, column, step, end);
}

// The index of an element in the tensor that the tuples point into.
fn ups_in_data(row: u32, column: u32) -> u32 {
    return select(UPS_NONE, row * ups_params.width + column, row < ups_params.row_count);
}

// The index of an element in the tensor that has a slice for each tuple.
fn ups_in_slices(tuple: u32, column: u32) -> u32 {
    return (ups_params.first_tuple + tuple) * ups_params.width + column;
}

fn ups_is_in_source(element: u32) -> bool {
    return element - ups_params.source_first < ups_params.source_len;
}

// The element's index in the target's window, or UPS_NONE.
fn ups_cell_of(element: u32) -> u32 {
    let cell = element - ups_params.target_first;
    return select(UPS_NONE, cell, cell < ups_params.target_len);
}

// Outside the window it gives some other element, which spares the callers a branch.
fn ups_load_source(element: u32) -> vec2u {
    let index = select(0u, element - ups_params.source_first, ups_is_in_source(element));
    return ups_slices_read(ups_params.source_at, index);
}
