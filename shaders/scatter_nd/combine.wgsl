// An unordered scatter of elements of at most 32 bits, which combines a tile's duplicates before they reach global
// memory. A hot cell, one that very many updates go to, then costs about one global atomic per workgroup.
//
// 1. The workgroup clears a hash table in workgroup memory, which maps cells to partial results.
// 2. Each thread goes down its column of the tile (see tile.wgsl). As long as consecutive updates go to the same
//    cell, it reduces them in a register.
// 3. When the cell changes, the thread reduces that value into the cell's slot of the table. If it finds no slot in
//    UPS_PROBES tries, it applies the value directly to global memory.
// 4. The workgroup flushes the table, applying each slot's value to its cell.

#needs UPS_PROBES, UPS_SLOT_BITS
#import scatter_nd/tile
#import scatter_nd/apply
#import scatter_nd/reduce

// The reduction is a sum of 32-bit integers, so a slot can be updated by atomicAdd instead of compare-exchange.
override UPS_ADDS_WORDS: bool = false;

const UPS_SLOTS = 1u << UPS_SLOT_BITS;

// The hash table: the cell that owns each slot, or UPS_NONE, and the reduction of that cell's updates so far.
var<workgroup> ups_slot_cells: array<atomic<u32>, UPS_SLOTS>;
var<workgroup> ups_slot_values: array<atomic<u32>, UPS_SLOTS>;

// Returns the slot that `cell` owns, claiming a free one if necessary, or UPS_NONE if every probe finds another
// owner. The hash gives neighbouring cells neighbouring slots, so that the flush is coalesced.
fn ups_claim_slot(cell: u32) -> u32 {
    var scramble = (cell >> UPS_SLOT_BITS) * 0x9e3779b1u;
    for (var probe = 0u; probe < UPS_PROBES; probe++) {
        let slot = (cell + (scramble >> (32u - UPS_SLOT_BITS))) % UPS_SLOTS;
        var owner = atomicLoad(&ups_slot_cells[slot]);
        if owner == UPS_NONE {
            let claim = atomicCompareExchangeWeak(&ups_slot_cells[slot], UPS_NONE, cell);
            owner = select(claim.old_value, cell, claim.exchanged);
        }
        if owner == cell {
            return slot;
        }
        scramble = (scramble + (cell >> 5u) + 1u) * 0x9e3779b1u;
    }
    return UPS_NONE;
}

fn ups_reduce_words(a: u32, b: u32) -> u32 {
    return ups_reduce(vec2u(a, 0u), vec2u(b, 0u)).x;
}

// Reduces an update into its cell's slot, or into global memory if the cell gets no slot.
fn ups_deposit(cell: u32, update: u32) {
    let slot = ups_claim_slot(cell);
    if slot == UPS_NONE {
        ups_apply(cell, update);
    } else if UPS_ADDS_WORDS {
        atomicAdd(&ups_slot_values[slot], update);
    } else {
        var old = atomicLoad(&ups_slot_values[slot]);
        loop {
            let attempt = atomicCompareExchangeWeak(&ups_slot_values[slot], old, ups_reduce_words(old, update));
            if attempt.exchanged {
                break;
            }
            old = attempt.old_value;
        }
    }
}

// Deposits all of a thread's updates, loading four at a time. `held` is the reduction of the latest consecutive
// updates, which all go to `held_cell`.
fn ups_deposit_all(place: UpsPlace) {
    var held_cell = UPS_NONE;
    var held = 0u;
    // The loop may run one round past `end`. That round's cells are all UPS_NONE, so it deposits the held value.
    let end = min(place.position + ups_params.steps * place.step, place.end);
    for (var first = place.position; first < end || held_cell != UPS_NONE; first += 4u * place.step) {
        var cells: vec4u;
        var updates: vec4u;
        for (var i = 0u; i < 4u; i++) { // unroll
            let position = min(first + i * place.step, end - 1u);
            let source = ups_in_slices(position, place.column);
            let is_live = (first + i * place.step < end) & (UPS_COUNTS | ups_is_in_source(source));
            cells[i] = select(UPS_NONE, ups_cell_of(ups_in_data(ups_row_at(position), place.column)), is_live);
            updates[i] = select(ups_load_source(source).x, 1u, UPS_COUNTS);
        }
        // Rotating the vectors lets this loop stay rolled without indexing them by a variable.
        for (var i = 0u; i < 4u; i++) {
            if cells.x == held_cell {
                held = ups_reduce_words(held, updates.x);
            } else {
                if held_cell != UPS_NONE {
                    ups_deposit(held_cell, held);
                }
                held_cell = cells.x;
                held = updates.x;
            }
            cells = cells.yzwx;
            updates = updates.yzwx;
        }
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_combine_updates(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slots = select(UPS_SLOTS, 0u, ups_is_idle_tile(group.x));
    for (var slot = thread; slot < slots; slot += UPS_THREADS) {
        atomicStore(&ups_slot_cells[slot], UPS_NONE);
        atomicStore(&ups_slot_values[slot], UPS_IDENTITY.x);
    }
    workgroupBarrier();
    ups_deposit_all(ups_place(group.x, thread));
    workgroupBarrier();
    for (var turn = thread; turn < slots; turn += UPS_THREADS) {
        // Workgroups start the flush at different slots, so that they do not all contend for the same cell at once.
        let slot = (turn + group.x * UPS_THREADS) % UPS_SLOTS;
        let cell = atomicLoad(&ups_slot_cells[slot]);
        if cell != UPS_NONE {
            ups_apply(cell, atomicLoad(&ups_slot_values[slot]));
        }
    }
}
