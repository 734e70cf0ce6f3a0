// The tiles of a single pass, numbered in the order of the scan. Along rows they come in stretches of
// whole rows, each of which starts a tile. A tile then waits only for those of its own stretch.

#import scan/tile

override UPS_HAS_STRETCHES: bool;

fn ups_tiles_per_stretch() -> u32 {
    return ups_div_ceil(ups_params.stretch, UPS_TILE);
}

// An empty input still takes one, which writes the total.
fn ups_scanned_tiles(count: u32) -> u32 {
    var tiles = ups_div_ceil(count, UPS_TILE);
    if UPS_HAS_STRETCHES {
        tiles = count / ups_params.stretch * ups_tiles_per_stretch() + ups_div_ceil(count % ups_params.stretch, UPS_TILE);
    }
    return max(tiles, 1u);
}

fn ups_tile_in_memory(tile: u32, tiles: u32) -> u32 {
    return select(tile, tiles - 1u - tile, UPS_REVERSE);
}

fn ups_scanned_span(tile: u32, tiles: u32, count: u32) -> UpsSpan {
    let index = ups_tile_in_memory(tile, tiles);
    if UPS_HAS_STRETCHES {
        let stretch = ups_part(UpsSpan(0u, count), index / ups_tiles_per_stretch() * ups_params.stretch, ups_params.stretch);
        return ups_part(stretch, index % ups_tiles_per_stretch() * UPS_TILE, UPS_TILE);
    }
    return ups_tile_span(index, count);
}

// The first tile of the stretch that has `tile`.
fn ups_stretch_start(tile: u32, tiles: u32) -> u32 {
    if UPS_HAS_STRETCHES {
        let below = ups_tile_in_memory(tile, tiles) % ups_tiles_per_stretch();
        return tile - min(tile, select(below, ups_tiles_per_stretch() - 1u - below, UPS_REVERSE));
    }
    return 0u;
}
