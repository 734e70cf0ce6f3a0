// Adds each row's amount (see amount.wgsl) to its group's counter, which is an integer of UPS_COUNTER_WORDS words.
//
// Atomics on one counter queue up behind each other, so the rows of a frequent group are first combined:
//
//   1. Each row of a tile claims a *cell* of workgroup memory for its group. One claim of each cell stands, and a
//      frequent group makes most of its cell's claims.
//   2. A thread combines those of its rows that follow each other in one group. It adds the result to the group's cell
//      if the group has one, and otherwise straight to the group's counter.
//   3. The cells are added to their groups' counters.
//
// Parameters:
// - `capacity`: the number of counters. A row with a higher id is left out.
// - `salt`: a random word, so that no ids can be chosen in advance to contend for a cell.
// - `workgroups`: the size of the grid, whose workgroups take the tiles in turns.

#needs UPS_COUNTER_WORDS, UPS_CELLS
#import core/count
#import group/amount
#import workgroup/tile
#import workgroup/broadcast as ups_live_rows: WORDS = 1u
#import group/wide_counters as ups_of_groups: atomics = ups_counters, GREATEST = UPS_KEEPS_GREATEST
#import group/wide_counters as ups_of_cells: atomics = ups_group_cells, GREATEST = UPS_KEEPS_GREATEST

@group(0) @binding(2) var<storage, read> ups_ids: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_counters: array<atomic<u32>>;

// The group that has each cell, and the cells' counters, which are zero between tiles.
var<workgroup> ups_cell_owners: array<atomic<u32>, UPS_CELLS>;
var<workgroup> ups_group_cells: array<atomic<u32>, UPS_CELLS * UPS_COUNTER_WORDS>;

// Neighbouring ids have different cells, so a few groups never contend. The contenders vary by tile.
fn ups_cell_of_group(id: u32, tile: u32) -> u32 {
    let block = id / UPS_CELLS * (ups_params.salt + tile * 0x9e3779b9u);
    return (id + (((block ^ (block >> 15u)) * 0x735a2d97u) >> 16u)) % UPS_CELLS;
}

fn ups_deposit_amount(id: u32, amount: vec4u, tile: u32) {
    let cell = ups_cell_of_group(id, tile);
    if atomicLoad(&ups_cell_owners[cell]) == id {
        ups_of_cells_add(cell * UPS_COUNTER_WORDS, amount);
    } else {
        ups_of_groups_add(ups_params.counters_at + id * UPS_COUNTER_WORDS, amount);
    }
}

// Steps 1 and 2. All of a thread's loads come first, so that they are in flight together.
fn ups_tally_rows(tile: u32, count: u32) {
    var ids: array<u32, UPS_ITEMS>;
    var amounts: array<vec4u, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let place = tile * UPS_TILE + ups_striped(i);
        let row = min(place, count - 1u);
        let id = ups_ids[ups_params.ids_at + row];
        amounts[i] = ups_amount_of(row, min(id, ups_params.capacity - 1u));
        ids[i] = select(UPS_NONE, id, (place < count) & (id < ups_params.capacity) & ups_column_is_valid(row));
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ids[i] != UPS_NONE {
            atomicStore(&ups_cell_owners[ups_cell_of_group(ids[i], tile)], ids[i]);
        }
    }
    workgroupBarrier();

    var run = vec4u();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        run = ups_of_cells_join(run, amounts[i]);
        if (i + 1u == UPS_ITEMS) | (ids[i] != ids[min(i + 1u, UPS_ITEMS - 1u)]) {
            if ids[i] != UPS_NONE {
                ups_deposit_amount(ids[i], run, tile);
            }
            run = vec4u();
        }
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_tally_groups(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    if ups_is_leader {
        ups_live_rows_put(0u, ups_count());
    }
    for (var word = ups_thread; word < UPS_CELLS * UPS_COUNTER_WORDS; word += UPS_THREADS) {
        atomicStore(&ups_group_cells[word], 0u);
    }
    let count = ups_live_rows_get()[0];
    let tiles = ups_div_ceil(count, UPS_TILE);
    for (var tile = ups_params.first_workgroup + group.x; tile < tiles; tile += ups_params.workgroups) {
        ups_tally_rows(tile, count);
        workgroupBarrier();

        // Step 3. A cell that nobody has claimed has a stale owner, but it is zero, and adding zero touches nothing.
        for (var cell = ups_thread; cell < UPS_CELLS; cell += UPS_THREADS) {
            let at = ups_params.counters_at + atomicLoad(&ups_cell_owners[cell]) * UPS_COUNTER_WORDS;
            ups_of_groups_add(at, ups_of_cells_take(cell * UPS_COUNTER_WORDS));
        }
        workgroupBarrier();
    }
}
