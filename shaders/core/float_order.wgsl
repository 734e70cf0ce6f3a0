// How floats are ordered. Kernels compare floats by their bits, because shader compilers may assume that there is no
// NaN and may flush subnormals. There are two orders:
//
// - The *total order* is that of Rust's `total_cmp`: -NaN < -inf < ... < -0 < +0 < ... < +inf < +NaN.
// - In *numeric order*, -0 ties with +0, and all NaNs tie with each other and are greater than +inf.
//
// The rule for those ties is implemented four times, each in the form that suits its kernels. A change to it must reach
// `canonical` and `may_tie` in core/key/narrow.wgsl and core/key/wide.wgsl, `ups_ordinal` in core/ordinal.wgsl, and
// `ups_comparand` in core/comparand.wgsl.

// Returns all ones if `high_word` is the top word of a negative float, and otherwise zero. XORing this into all of a
// float's bits except the sign gives a signed integer that follows the total order.
fn ups_float_flip(high_word: u32, is_float: bool) -> u32 {
    return select(0u, bitcast<u32>(bitcast<i32>(high_word) >> 31u), is_float);
}
