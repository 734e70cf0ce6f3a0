// The `parameters` argument of a caller's map, predicate or transform. The code that Rust generates for the call reads
// it word by word.

@group(0) @binding(11) var<storage, read> ups_parameters: array<u32>;

fn ups_parameter_word(word: u32) -> u32 {
    return ups_parameters[ups_params.parameters_at + word];
}
