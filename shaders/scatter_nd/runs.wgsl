// What walk.wgsl and long_walk.wgsl share. Together they scatter without contention: the tuples have been sorted
// stably by row, so the tuples of one row form a run of consecutive positions in their original order, and one
// thread at a time owns each of the row's cells. This gives the ordered and repeatable modes, and serves elements
// that no atomic can update.
//
// One thread would take far too long to fetch a long run. So a run is cut at every multiple of UPS_BLOCK that it
// passes by more than UPS_OVERHANG positions:
//
//   | head ...... | cut ......... | cut ............ |
//     walk.wgsl     long_walk.wgsl
//
// walk.wgsl applies everything before the first cut, which for most runs is all of it. Then long_walk.wgsl applies
// the rest with a whole workgroup.

#needs UPS_BLOCK
#import scatter_nd/tile
#import scatter_nd/reduce
#import core/target

// A run that ends within this many positions after a multiple of UPS_BLOCK is not cut there. Short runs that happen
// to straddle one therefore never need the long walk.
const UPS_OVERHANG = 128u;

// Whether updates may be regrouped. If so, walk.wgsl also folds (reduces) each piece that follows a cut to one
// value, all pieces in parallel, and long_walk.wgsl applies those values instead of the single updates.
override UPS_FOLDS: bool;

// The folded value of each piece, for each column. See ups_folded_at.
@group(0) @binding(6) var<storage, read_write> ups_folded: array<vec2u>;

// Whether `position` is one of the `count` live positions and holds `row`. `count` must not be zero.
fn ups_has_row(position: u32, row: u32, count: u32) -> bool {
    return (position < count) & (ups_rows[min(position, count - 1u)] == row);
}

// Returns the index in `ups_folded` of one column of the piece that starts at position `cut`.
fn ups_folded_at(cut: u32, column: u32) -> u32 {
    return (cut / UPS_BLOCK - 1u) * ups_params.width + column;
}
