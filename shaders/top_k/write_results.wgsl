// The last step of top-k and of a search by rank: copies the picks from scratch to the caller's outputs, with one
// thread for each pick. `level.wgsl` has the overview.
//
// A top-k has picked positions, so a thread reads its key from the input again, which keeps the key's own bits, and
// writes the position as the index. A search by rank has found the keys themselves, and writes no indices.
//
// The outputs are tensors of `[outer, slots, inner]`, and a line's picks go to its slots from `first_slot` on. It
// takes the parameters of `Picks` and `Outputs`. `core/target` declares the binding of the output keys.

#needs UPS_THREADS
#import core/target
#import top_k/level

// The positions that a top-k has picked.
@group(0) @binding(3) var<storage, read> ups_picked: array<u32>;
// The keys that a search by rank has found.
@group(0) @binding(4) var<storage, read> ups_found_keys: array<u32>;
// The caller's indices, of `index_words` words each.
@group(0) @binding(6) var<storage, read_write> ups_indices: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_write_results(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Threads are numbered as the cells of an `[outer, picks, inner]` tensor, so that neighbours write neighbours.
    let index = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    let matrix_row = index / ups_inner();
    let slot = matrix_row % ups_params.picks;
    if matrix_row / ups_params.picks >= ups_params.outer {
        return;
    }
    let line = ups_level_line(matrix_row / ups_params.picks * ups_inner() + index % ups_inner());
    // A line with too few live keys leaves this result as it is.
    if select(slot, ups_params.needed_rank, ups_params.picked_at == UPS_NONE) >= line.live {
        return;
    }
    let pick = line.number * ups_params.picks + slot;
    let cell = ups_line_start(line.number, ups_params.slots) + (ups_params.first_slot + slot) * ups_params.slot_stride;
    if ups_params.picked_at == UPS_NONE {
        ups_store_cell(
            cell,
            vec2(ups_found_keys[pick * UPS_WORDS], ups_found_keys[(pick + 1u) * UPS_WORDS - 1u]) & UPS_MASK,
        );
        return;
    }
    let position = ups_picked[pick];
    ups_store_cell(cell, ups_key_in_line(line, position));
    for (var word = 0u; word < ups_params.index_words; word++) {
        ups_indices[ups_params.indices_at + cell * ups_params.index_words + word] = select(0u, position, word == 0u);
    }
}
