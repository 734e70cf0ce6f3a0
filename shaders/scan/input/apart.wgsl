// An input that this dispatch does not write.

@group(0) @binding(2) var<storage, read> ups_input: array<u32>;

fn ups_stored_word(at: u32) -> u32 {
    return ups_input[ups_params.input_at + at];
}
