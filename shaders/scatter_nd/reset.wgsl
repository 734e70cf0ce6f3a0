// Sets the rows that the tuples pick to the reduction's identity. Many threads may do so to one cell.

#import core/target/atomic
#import scatter_nd/reduce/*
#import scatter_nd/tile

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
