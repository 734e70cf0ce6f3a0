// The rows are sorted stably, so each row's tuples form a run in their first order. A run is cut at
// each multiple of UPS_BLOCK that it passes by more than UPS_OVERHANG:
//
//   | head ...... | cut ......... | cut ............ |
//
// walk.wgsl applies what lies before the first cut, and long_walk.wgsl then applies the rest.

#needs UPS_BLOCK
#import scatter_nd/tile
#import scatter_nd/reduce/*
#import core/target/*

const UPS_OVERHANG = 128u;

// The order is free, so the walk also folds each piece after a cut, and the long walk takes those.
override UPS_FOLDS: bool;

@group(0) @binding(6) var<storage, read_write> ups_folded: array<vec2u>;

// `count` is not zero.
fn ups_has_row(position: u32, row: u32, count: u32) -> bool {
    return (position < count) & (ups_rows[min(position, count - 1u)] == row);
}

fn ups_folded_at(cut: u32, column: u32) -> u32 {
    return (cut / UPS_BLOCK - 1u) * ups_params.width + column;
}
