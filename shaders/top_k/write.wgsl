// Writes the picks to the caller's tensors, whose lines have `slots` elements, from `first_slot` on.

#needs UPS_THREADS
#import core/target/*
#import top_k/level

// A top-k has picked positions, and a search by rank has found keys.
@group(0) @binding(3) var<storage, read> ups_picked: array<u32>;
@group(0) @binding(4) var<storage, read> ups_found_keys: array<u32>;
@group(0) @binding(6) var<storage, read_write> ups_indices: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_write_picks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let turn = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    let band = turn / ups_inner();
    let slot = band % ups_params.picks;
    if band / ups_params.picks >= ups_params.outer {
        return;
    }
    let line = ups_level_line(band / ups_params.picks * ups_inner() + turn % ups_inner());
    if max(slot, ups_params.needed_rank) >= line.live {
        return;
    }
    let pick = line.number * ups_params.picks + slot;
    let cell = ups_line_start(line.number, ups_params.slots) + (ups_params.first_slot + slot) * ups_params.slot_stride;
    if ups_params.picked_at == UPS_NONE {
        ups_store_cell(cell, vec2(ups_found_keys[pick * UPS_WORDS], ups_found_keys[(pick + 1u) * UPS_WORDS - 1u]) & UPS_MASK);
        return;
    }
    let position = ups_picked[pick];
    ups_store_cell(cell, ups_key_in_line(line, position));
    for (var word = 0u; word < ups_params.index_words; word++) {
        ups_indices[ups_params.indices_at + cell * ups_params.index_words + word] = select(0u, position, word == 0u);
    }
}
