// The gather of `gather.wgsl`, for values that are not a whole number of words. Such a value is UPS_VALUE_CELLS *cells*
// of 8 or 16 bits. A thread collects all the cells of an output word and stores the word once, so it needs no atomics.

#needs UPS_THREADS, UPS_ITEMS, UPS_VALUE_CELLS
#import core/count
#import core/read as ups_cells: words = ups_values

@group(0) @binding(2) var<storage, read> ups_values: array<u32>;
// If this is not bound, element `i` takes the index `first_index + i * index_step`.
@group(0) @binding(3) var<storage, read> ups_indices: array<u32>;
@group(0) @binding(4) var<storage, read_write> ups_output: array<u32>;

const UPS_PACKED_TILE_WORDS = UPS_THREADS * UPS_ITEMS;
const UPS_OWN_CELLS = UPS_ITEMS * UPS_PER_WORD;

// Returns the place in the output of a thread's i-th cell. Its words lie UPS_THREADS apart from `first` on.
fn ups_own_cell(first: u32, i: u32) -> u32 {
    return (first + i / UPS_PER_WORD * UPS_THREADS) * UPS_PER_WORD + i % UPS_PER_WORD;
}

// Gathers this thread's words of a tile. Each step is a loop of its own, so that all its loads are in flight together.
fn ups_gather_cells(first: u32, live_cells: u32) {
    var indices: array<u32, UPS_OWN_CELLS>;
    for (var i = 0u; i < UPS_OWN_CELLS; i++) { // unroll
        let element = min(ups_own_cell(first, i), live_cells - 1u) / UPS_VALUE_CELLS;
        indices[i] = ups_params.first_index + element * ups_params.index_step;
    }
    if ups_params.indices_at != UPS_NONE {
        for (var i = 0u; i < UPS_OWN_CELLS; i++) { // unroll
            indices[i] = ups_indices[ups_params.indices_at + indices[i]];
        }
    }
    var cells: array<u32, UPS_OWN_CELLS>;
    if ups_params.values_len > 0u {
        for (var i = 0u; i < UPS_OWN_CELLS; i++) { // unroll
            let value = min(indices[i], ups_params.values_len - 1u) * UPS_VALUE_CELLS;
            cells[i] = ups_cells_read(ups_params.values_at, value + ups_own_cell(first, i) % UPS_VALUE_CELLS).x;
        }
    }
    for (var item = 0u; item < UPS_ITEMS; item++) { // unroll
        var word = 0u;
        // The bits of the word that this gather writes. The others keep what the output holds.
        var written = 0u;
        for (var part = 0u; part < UPS_PER_WORD; part++) { // unroll
            let i = item * UPS_PER_WORD + part;
            let exists = indices[i] < ups_params.values_len;
            let writes = (ups_own_cell(first, i) < live_cells) & (exists | (ups_params.skips_missing == 0u));
            word |= select(0u, cells[i], exists & writes) << ups_shift_of(part);
            written |= select(0u, UPS_MASK.x, writes) << ups_shift_of(part);
        }
        let at = ups_params.output_at + first + item * UPS_THREADS;
        if written == ~0u {
            ups_output[at] = word;
        } else if written != 0u {
            ups_output[at] = word | (ups_output[at] & ~written);
        }
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_gather_packed(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let live_cells = ups_count() * UPS_VALUE_CELLS;
    let tiles = ups_div_ceil(live_cells, UPS_PACKED_TILE_WORDS * UPS_PER_WORD);
    for (var tile = ups_params.first_workgroup + group.x; tile < tiles; tile += ups_params.workgroups) {
        ups_gather_cells(tile * UPS_PACKED_TILE_WORDS + thread, live_cells);
    }
}
