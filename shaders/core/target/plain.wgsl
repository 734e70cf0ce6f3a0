// The elements of a target whose words each have one thread to themselves. On DX12 every access to
// an atomic is a read-modify-write. A cell is an index into the window.

#import core/element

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
