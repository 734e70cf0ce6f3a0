// Sets every row that a tuple picks to the reduction's identity. A scatter with `from_identity` runs this kernel
// first, which leaves the original values out of the result. The threads are laid out as tile.wgsl describes.

#import core/target
#import scatter_nd/reduce
#import scatter_nd/tile

// Duplicate tuples make several threads reset one cell at once, and packed elements share a word with their
// neighbours. Clearing and then setting bits is right in both cases, because neither step depends on the old value.
fn ups_reset_cell(cell: u32) {
    let at = ups_params.target_at + ups_word_of(cell);
    if UPS_PER_WORD > 1u {
        atomicAnd(&ups_target[at], ~((UPS_MASK.x & ~UPS_IDENTITY.x) << ups_shift_of(cell)));
        atomicOr(&ups_target[at], UPS_IDENTITY.x << ups_shift_of(cell));
        return;
    }
    for (var word = 0u; word < UPS_WORDS; word++) { // unroll
        atomicStore(&ups_target[at + word], UPS_IDENTITY[word]);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_reset(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let place = ups_place(group.x, thread);
    let end = min(place.position + ups_params.steps * place.step, place.end);
    for (var position = place.position; position < end; position += place.step) {
        let cell = ups_cell_of(ups_in_data(ups_rows[position], place.column));
        if cell != UPS_NONE {
            ups_reset_cell(cell);
        }
    }
}
