// A batch is as many whole rows as fit a tile.

#needs UPS_TILE, UpsClaim, ups_tile_place
#import core/count

const UPS_HAS_MUCH_PADDING = false;

var<private> ups_batch_span: UpsSpan;

fn ups_batch_length() -> u32 {
    return UPS_TILE / ups_params.row_length * ups_params.row_length;
}

fn ups_batches() -> u32 {
    return ups_div_ceil(ups_count(), ups_batch_length());
}

fn ups_open_batch(batch: u32) -> u32 {
    ups_batch_span = ups_part(UpsSpan(0u, ups_count()), batch * ups_batch_length(), ups_batch_length());
    return ups_params.row_length;
}

fn ups_claim(i: u32) -> UpsClaim {
    let position = ups_tile_place(i) % ups_params.row_length;
    let row = ups_part(ups_batch_span, ups_tile_place(i) - position, ups_params.row_length);
    return UpsClaim(row.len, position);
}

fn ups_origin(i: u32) -> u32 {
    return ups_batch_span.first + ups_tile_place(i);
}
