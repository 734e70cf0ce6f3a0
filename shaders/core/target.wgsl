// Loads and stores single elements of an output buffer, the *target*, whatever their size. A *cell* is the index of an
// element within the part of the target that is bound. Values are elements, as in core/element.wgsl.
//
// Parameter: `target_at` is the index of the word that holds cell 0.

// How the target is declared.
// - `plain`: for elements of 32 or 64 bits, when no two threads write the same one. Prefer it where it is enough,
//   because on DX12 every access to an atomic is a read-modify-write.
// - `atomic`: for elements of at most 32 bits, when several threads may write the same word. Elements of 8 and 16 bits
//   always need it, because they share words.
#choice target: plain, atomic

#import core/element

#if target == plain
@group(0) @binding(5) var<storage, read_write> ups_target: array<u32>;

fn ups_load_cell(cell: u32) -> vec2u {
    let at = ups_params.target_at + ups_word_of(cell);
    return vec2u(ups_target[at], ups_target[at + UPS_WORDS - 1u]) & UPS_MASK;
}

fn ups_store_cell(cell: u32, value: vec2u) {
    let at = ups_params.target_at + ups_word_of(cell);
    ups_target[at] = value.x;
    if UPS_WORDS == 2u {
        ups_target[at + 1u] = value.y;
    }
}
#else
@group(0) @binding(5) var<storage, read_write> ups_target: array<atomic<u32>>;

fn ups_load_cell(cell: u32) -> vec2u {
    return ups_extract(vec2u(atomicLoad(&ups_target[ups_params.target_at + ups_word_of(cell)]), 0u), cell);
}

// Several threads may store to the same cell only if its element is a whole word.
fn ups_store_cell(cell: u32, value: vec2u) {
    let at = ups_params.target_at + ups_word_of(cell);
    if UPS_PER_WORD > 1u {
        // The XOR changes only this element's bits, so other threads can write its neighbours at the same time.
        atomicXor(&ups_target[at], (ups_load_cell(cell).x ^ value.x) << ups_shift_of(cell));
    } else {
        atomicStore(&ups_target[at], value.x);
    }
}
#endif
