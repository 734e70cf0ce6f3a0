// Takes each element of at most a word straight to its cell.

#needs UPS_ITEMS
#import scatter_nd/tile
#import scatter_nd/apply/*

// Reads the rows and writes the slices, rather than the other way round.
override UPS_GATHERS: bool = false;
// The rows are sorted, and only the last tuple of each row is applied.
override UPS_LAST_WINS: bool = false;

@compute @workgroup_size(UPS_THREADS)
fn ups_spread(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let place = ups_place(group.x, thread);
    if place.position >= place.end {
        return;
    }
    // Every load is under way before the first store.
    var cells: array<u32, UPS_ITEMS>;
    var values: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let position = min(place.position + i * place.step, place.end - 1u);
        let row = ups_rows[position];
        var is_live = place.position + i * place.step < place.end;
        var tuple = position;
        if UPS_LAST_WINS {
            let is_last = (position + 1u == place.end) | (ups_rows[min(position + 1u, place.end - 1u)] != row);
            is_live &= is_last;
            tuple = select(0u, ups_order[position], is_last);
        }
        let ends = vec2u(ups_in_slices(tuple, place.column), ups_in_data(row, place.column));
        let route = select(ends, ends.yx, UPS_GATHERS);
        // A gather writes zeros for a skipped tuple.
        let is_blank = UPS_GATHERS & (route.x == UPS_NONE);
        values[i] = select(select(ups_load_source(route.x).x, 0u, is_blank), 1u, UPS_COUNTS);
        cells[i] = select(UPS_NONE, ups_cell_of(route.y), is_live & (is_blank | UPS_COUNTS | ups_is_in_source(route.x)));
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if cells[i] != UPS_NONE {
            ups_apply(cells[i], values[i]);
        }
    }
}
