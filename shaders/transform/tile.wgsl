// How a transform shares a tile's elements among its threads.
//
// A thread takes *groups* of UPS_GROUP consecutive elements: 4 if a packed column has bytes, 2 if it has 16-bit
// numbers, and otherwise 1. A group is thus a whole number of words in every packed column, and no two threads store to
// one word. The groups are striped, so neighbouring threads take neighbouring groups.

#needs UPS_GROUP
// The size of `ups_transform_stage`, which must hold the tile of the widest column that is staged.
#needs UPS_STAGE_WORDS
#import workgroup/tile

var<workgroup> ups_transform_stage: array<u32, UPS_STAGE_WORDS>;

// Returns the position in the tile of this thread's i-th element.
fn ups_grouped(i: u32) -> u32 {
    return (ups_thread + i / UPS_GROUP * UPS_THREADS) * UPS_GROUP + i % UPS_GROUP;
}

// Returns the index of this thread's i-th element. In a partial tile, the positions past the span stand for its last
// element, so that the caller's function never sees what lies past the count.
fn ups_grouped_index(span: UpsSpan, i: u32) -> u32 {
    return span.first + min(ups_grouped(i), span.len - 1u);
}
