// With all but its sign flipped, a negative float orders as a signed integer.

// All ones for a negative float, or else zero.
fn ups_float_flip(high_word: u32, is_float: bool) -> u32 {
    return select(0u, bitcast<u32>(bitcast<i32>(high_word) >> 31u), is_float);
}
