// What all kinds of tile share. Each file of tiles/ holds its elements as an array of `UpsHeld`, and has:
//
//   ups_load_tile(&held, span)
//   ups_scan_tile(&held)                       scans it as if it were the first, and returns its total
//   ups_store_tile(&held, span, before_tile)
//   ups_total_of_threads(item)                 needs a barrier between two calls

#import core/count
#import scan/operator
#import workgroup/tile

@group(0) @binding(9) var<storage, read_write> ups_total: array<u32>;

// What precedes the tile, while it is stored.
var<private> ups_before_tile: UpsItem;

// The live elements of a tile within this dispatch's bindings.
fn ups_tile_span(tile: u32, count: u32) -> UpsSpan {
    let first = tile * UPS_TILE;
    return UpsSpan(first, min(count - min(count, ups_params.first + first), UPS_TILE));
}

const UPS_MOST_TOTAL_WORDS = UPS_ITEM_WORDS - UPS_TOTAL_FROM;

fn ups_store_total(total: UpsItem) {
    for (var word = 0u; word < UPS_MOST_TOTAL_WORDS; word++) { // unroll
        if ups_is_leader && word < ups_params.total_words {
            ups_total[ups_params.total_at + word] = min(total[UPS_TOTAL_FROM + word], ups_params.total_limit);
        }
    }
}
