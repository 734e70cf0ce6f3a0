// Applies an update by storing it.

#import core/target/*

fn ups_apply(cell: u32, update: u32) {
    ups_store_cell(cell, vec2u(update, 0u));
}
