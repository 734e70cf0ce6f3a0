// The elements, of at most a word, of a target whose words several threads may write. A cell is an
// index into the window.

#import core/element

@group(0) @binding(5) var<storage, read_write> ups_target: array<atomic<u32>>;

fn ups_load_cell(cell: u32) -> vec2u {
    return ups_extract(vec2u(atomicLoad(&ups_target[ups_params.target_at + ups_word_of(cell)]), 0u), cell);
}

// Unless the element is exactly one word, no other thread may write this cell.
fn ups_store_cell(cell: u32, value: vec2u) {
    let at = ups_params.target_at + ups_word_of(cell);
    if UPS_PER_WORD > 1u {
        // Flips only this element's bits, while other threads write its neighbours.
        atomicXor(&ups_target[at], (ups_load_cell(cell).x ^ value.x) << ups_shift_of(cell));
    } else {
        atomicStore(&ups_target[at], value.x);
    }
}
