// Moves each element of at most 32 bits straight from its source to its cell. This kernel runs every gather, and
// those scatters in which a workgroup has few duplicates to combine or may not combine them.
//
// A thread takes UPS_ITEMS positions of one column (see tile.wgsl):
//
// 1. It loads all its values and works out their cells. Issuing every load before the first store hides latency.
// 2. It applies each value to its cell, with the store or the atomic that Rust has chosen in apply.wgsl.

#needs UPS_ITEMS
#import scatter_nd/tile
#import scatter_nd/apply

// A gather reads the data and writes the slices. A scatter does the opposite.
override UPS_GATHERS: bool = false;
// The rows have been sorted stably, and only the last tuple of each row is applied.
override UPS_LAST_WINS: bool = false;

@compute @workgroup_size(UPS_THREADS)
fn ups_move_directly(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let place = ups_place(group.x, thread);
    if place.position >= place.end {
        return;
    }
    var cells: array<u32, UPS_ITEMS>;
    var values: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let position = min(place.position + i * place.step, place.end - 1u);
        let row = ups_row_at(position);
        var is_live = place.position + i * place.step < place.end;
        var tuple = position;
        if UPS_LAST_WINS {
            let is_last = (position + 1u == place.end) | (ups_row_at(min(position + 1u, place.end - 1u)) != row);
            is_live &= is_last;
            tuple = select(0u, ups_order[position], is_last);
        }
        let ends = vec2u(ups_in_slices(tuple, place.column), ups_in_data(row, place.column));
        // The element's index in the source tensor is in x, and its index in the target tensor in y.
        let from_to = select(ends, ends.yx, UPS_GATHERS);
        // A gather writes zeros for a skipped tuple.
        let is_blank = UPS_GATHERS & (from_to.x == UPS_NONE);
        values[i] = select(select(ups_load_source(from_to.x).x, 0u, is_blank), 1u, UPS_COUNTS);
        cells[i] = select(
            UPS_NONE,
            ups_cell_of(from_to.y),
            is_live & (is_blank | UPS_COUNTS | ups_is_in_source(from_to.x)),
        );
    }
    #if scatter_apply == float_add
        // `ups_apply` would wait for the cell of each zero in turn. Here those loads are in flight together, and the
        // zeros that change nothing are dropped.
        var held: array<u32, UPS_ITEMS>;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            held[i] = UPS_ZERO.x;
            if (cells[i] != UPS_NONE) & ups_is_zero_update(values[i]) {
                held[i] = ups_peek(cells[i]);
            }
        }
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            cells[i] = select(UPS_NONE, cells[i], held[i] == UPS_ZERO.x);
        }
    #endif
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if cells[i] != UPS_NONE {
            ups_apply(cells[i], values[i]);
        }
    }
}
