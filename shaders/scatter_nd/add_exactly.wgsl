// Adds the updates of a mean to exact sums, one for each cell of the target's window. They are integers, so
// the order does not matter.
//
// Each thread nominates the cell of its first update for a slot in workgroup memory. A hot cell is nearly sure
// to get one, so its updates are summed there and touch memory once. All others go straight to their sums.

#needs UPS_ITEMS, UPS_SUM_WORDS
#import scatter_nd/term/*
#import scatter_nd/tile
#import scatter_nd/atomic_sums as ups_cell_sums: atomics = ups_target
#import scatter_nd/atomic_sums as ups_hot_sums: atomics = ups_hot_words

const UPS_HOT_SLOT_BITS = 9u;
const UPS_HOT_SLOTS = 1u << UPS_HOT_SLOT_BITS;

@group(0) @binding(5) var<storage, read_write> ups_target: array<atomic<u32>>;

var<workgroup> ups_hot_cells: array<atomic<u32>, UPS_HOT_SLOTS>;
var<workgroup> ups_hot_words: array<atomic<u32>, UPS_HOT_SLOTS * UPS_SUM_WORDS>;

// Neighbouring cells get neighbouring slots, so that the flush stays coalesced. Each workgroup scrambles the
// others differently, so that two hot cells do not compete for a slot in all of them.
fn ups_slot_of(cell: u32, group: u32) -> u32 {
    let scramble = (cell >> UPS_HOT_SLOT_BITS) * (2u * group + 1u) * 0x9e3779b1u;
    return (cell + (scramble >> (32u - UPS_HOT_SLOT_BITS))) % UPS_HOT_SLOTS;
}

fn ups_add_to_sum(cell: u32, amount: vec3u) {
    ups_cell_sums_add(ups_params.target_at + cell * UPS_SUM_WORDS, amount);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_add_exactly(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var slot = thread; slot < UPS_HOT_SLOTS; slot += UPS_THREADS) {
        atomicStore(&ups_hot_cells[slot], UPS_NONE);
    }
    for (var word = thread; word < UPS_HOT_SLOTS * UPS_SUM_WORDS; word += UPS_THREADS) {
        atomicStore(&ups_hot_words[word], 0u);
    }
    let place = ups_place(group.x, thread);
    var cells: array<u32, UPS_ITEMS>;
    var updates: array<vec2u, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let position = place.position + i * place.step;
        let source = ups_in_slices(position, place.column);
        let is_live = (position < place.end) & ups_is_in_source(source);
        let row = ups_rows[select(0u, position, is_live)];
        cells[i] = select(UPS_NONE, ups_cell_of(ups_in_data(row, place.column)), is_live);
        updates[i] = ups_load_source(source);
    }
    workgroupBarrier();

    if cells[0] != UPS_NONE {
        atomicStore(&ups_hot_cells[ups_slot_of(cells[0], group.x)], cells[0]);
    }
    workgroupBarrier();

    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if cells[i] != UPS_NONE {
            let slot = ups_slot_of(cells[i], group.x);
            let term = ups_term(updates[i]);
            if atomicLoad(&ups_hot_cells[slot]) == cells[i] {
                ups_hot_sums_add(slot * UPS_SUM_WORDS, term);
            } else {
                ups_add_to_sum(cells[i], term);
            }
        }
    }
    workgroupBarrier();

    for (var slot = thread; slot < UPS_HOT_SLOTS; slot += UPS_THREADS) {
        let cell = atomicLoad(&ups_hot_cells[slot]);
        if cell != UPS_NONE {
            ups_add_to_sum(cell, ups_hot_sums_get(slot * UPS_SUM_WORDS));
        }
    }
}
