// Where the rows of logits lie, for all the kernels of token sampling. It takes the parameters of `LogitRows`.

#import core/count
#import core/read as ups_row: words = ups_logits

@group(0) @binding(2) var<storage, read> ups_logits: array<u32>;

// The index of the row's first logit.
var<private> ups_row_start: u32;

// Sets `ups_row_start`, and returns the number of the row's logits that lie within the count.
fn ups_begin_row(row: u32) -> u32 {
    ups_row_start = row * ups_params.row_stride + ups_params.row_offset;
    return ups_part(UpsSpan(0u, ups_count()), ups_row_start, ups_params.row_length).len;
}
