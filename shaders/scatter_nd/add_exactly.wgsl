// The first half of a mean of integers or 16-bit floats: adds each update to its cell's exact sum (see exact_sum.wgsl).
// The sums are in scratch, and mean.wgsl divides them afterwards.
//
// A hot cell, one that very many updates go to, is summed in workgroup memory first. Unlike combine.wgsl, this
// kernel does that without compare-exchange, so it runs on every device:
//
// 1. Each thread loads UPS_ITEMS updates of one column (see tile.wgsl).
// 2. Each thread nominates the cell of its first update, by storing it in that cell's slot of a hash table. One
//    store per slot survives. A hot cell has many nominations, so it is nearly sure to win its slot.
// 3. Updates whose cell owns a slot are added there. All others are added directly to the sums in global memory.
// 4. The workgroup adds each slot's sum to its cell's sum in global memory.

#needs UPS_ITEMS, UPS_SUM_WORDS
#import scatter_nd/exact_sum
#import scatter_nd/tile
#import scatter_nd/atomic_sums as ups_cell_sums: atomics = ups_target
#import scatter_nd/atomic_sums as ups_hot_sums: atomics = ups_hot_words

// The long sums of bfloat16 get half as many slots, which fit the default 16 KiB of workgroup memory.
const UPS_HOT_SLOT_BITS = select(9u, 8u, UPS_SUM_WORDS > 3u);
const UPS_HOT_SLOTS = 1u << UPS_HOT_SLOT_BITS;

// The exact sums, UPS_SUM_WORDS words for each cell of the data's window.
@group(0) @binding(5) var<storage, read_write> ups_target: array<atomic<u32>>;

// The hash table: the cell that owns each slot, or UPS_NONE, and the exact sum of each slot.
var<workgroup> ups_hot_cells: array<atomic<u32>, UPS_HOT_SLOTS>;
var<workgroup> ups_hot_words: array<atomic<u32>, UPS_HOT_SLOTS * UPS_SUM_WORDS>;

// Hashes a cell to its slot. Neighbouring cells get neighbouring slots, so that the flush is coalesced. The hash
// depends on the workgroup, so that two hot cells do not collide in every workgroup.
fn ups_slot_of(cell: u32, group: u32) -> u32 {
    let scramble = (cell >> UPS_HOT_SLOT_BITS) * (2u * group + 1u) * 0x9e3779b1u;
    return (cell + (scramble >> (32u - UPS_HOT_SLOT_BITS))) % UPS_HOT_SLOTS;
}

fn ups_add_to_sum(cell: u32, amount: UpsSum) {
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
