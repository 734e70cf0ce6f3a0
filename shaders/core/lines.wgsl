// Addresses the *lines* of a tensor, the runs of elements along the axis that an operation works on.
//
// The tensor is viewed as row-major with the shape `[outer, line_length, inner]`, where the axis is the middle one. So
// a line's elements lie `inner` apart, and the lines are numbered like the entries of an `[outer, inner]` matrix. Rows
// are the case in which `inner` is 1.
//
// Parameters, from `Lines` in Rust: `line_length` and `inner`.

#import core/words

// Whether `inner` may be more than 1. Kernels for rows turn this off, which removes the divisions by `inner`.
override UPS_HAS_INNER: bool = true;

// The distance between consecutive elements of a line.
fn ups_inner() -> u32 {
    return select(1u, ups_params.inner, UPS_HAS_INNER);
}

// The index of the first element of `line`, in a tensor whose lines have `length` elements. An output's lines may be
// shorter than the input's.
fn ups_line_start(line: u32, length: u32) -> u32 {
    return line / ups_inner() * length * ups_inner() + line % ups_inner();
}

// How many elements of `line` are among the tensor's first `count` elements.
fn ups_live_length(line: u32, count: u32) -> u32 {
    let start = min(ups_line_start(line, ups_params.line_length), count);
    return min(ups_div_ceil(count - start, ups_inner()), ups_params.line_length);
}
