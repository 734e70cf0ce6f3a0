// The lines along the middle axis of an `[outer, line_length, inner]` tensor, numbered as in an
// `[outer, inner]` matrix. It takes the parameters of `Lines`.

#import core/words

// Whether `inner` is more than 1. Rows are spared the divisions by it.
override UPS_HAS_INNER: bool = true;

fn ups_inner() -> u32 {
    return select(1u, ups_params.inner, UPS_HAS_INNER);
}

// Where a line starts in such a tensor, if its middle axis has this length. It goes on every `inner` elements.
fn ups_line_start(line: u32, length: u32) -> u32 {
    return line / ups_inner() * length * ups_inner() + line % ups_inner();
}

// How much of a line is among the tensor's first `count` elements.
fn ups_live_length(line: u32, count: u32) -> u32 {
    let start = min(ups_line_start(line, ups_params.line_length), count);
    return min(ups_div_ceil(count - start, ups_inner()), ups_params.line_length);
}
