// The candidates of `long_rows.wgsl` once the row has been cut into buckets (`buckets.wgsl`). The first histogram is
// that of the buckets, and the candidates are the tokens of the bucket that holds the distance, which is then *open*.
//
// The open bucket has a piece in every chunk. Each piece is padded to the same power of two, so that a candidate's
// number tells its chunk and its place in the piece.

#import top_k/sample/buckets
#import top_k/sample/select

struct UpsOpenBucket {
    row: u32,
    bucket: u32,
    // A padded piece has 2 to this power of candidates. It is at least a thread's items, which are consecutive.
    piece_bits: u32,
    // The candidates of all pieces, or 0 while no bucket is open.
    candidates: u32,
}

var<private> ups_open: UpsOpenBucket;

// Returns the places in a chunk that its piece of the open bucket takes. They lie within the chunk, whatever the record
// holds.
fn ups_open_piece(chunk: u32) -> UpsSpan {
    let at = ups_record_at(ups_open.row, chunk) + UPS_FIRST_PIECE + ups_open.bucket;
    return ups_between(ups_chunk_records[at], ups_chunk_records[at + 1u], ups_params.chunk_length);
}

fn ups_tile_ordinals(tile: UpsSpan) -> array<vec2u, UPS_ITEMS> {
    var ordinals: array<vec2u, UPS_ITEMS>;
    let first = tile.first + min(ups_thread * UPS_ITEMS, tile.len - 1u);
    let chunk = first >> ups_open.piece_bits;
    let most = select(0u, UPS_ITEMS, ups_thread * UPS_ITEMS < tile.len);
    let own = ups_part(ups_open_piece(chunk), first & ups_low_bits(ups_open.piece_bits), most);
    let at = (ups_open.row * ups_params.chunks + chunk) * ups_params.chunk_length + own.first;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ordinals[i].x = select(UPS_LAST_ORDINAL.x, ups_pieces[select(0u, at + i, i < own.len)], i < own.len);
    }
    return ordinals;
}

// Opens a bucket, and returns its candidates. It contains barriers.
fn ups_open_bucket(row: u32, live: u32, bucket: u32) -> UpsSpan {
    let chunks = ups_div_ceil(live, ups_params.chunk_length);
    ups_open.row = row;
    ups_open.bucket = min(bucket, UPS_BUCKETS - 1u);
    var lengths = UPS_EMPTY_RANGE;
    for (var done = 0u; done < chunks; done += UPS_THREADS) {
        if done + ups_thread < chunks {
            lengths = ups_join_ranges(lengths, vec2(ups_open_piece(done + ups_thread).len));
        }
    }
    let piece_bits = 32u - countLeadingZeros(max(ups_workgroup_range(lengths).y, UPS_ITEMS) - 1u);
    ups_open.piece_bits = piece_bits;
    ups_open.candidates = chunks << piece_bits;
    ups_held_tile = UPS_NONE;
    return UpsSpan(0u, chunks << piece_bits);
}

fn ups_row_range(row: u32, live: u32) -> vec2u {
    return ups_range_of_chunks(row);
}

fn ups_sum_first_histogram(row: u32, live: u32) {
    if ups_thread < UPS_BUCKETS {
        let sum = select(UPS_FIRST_COUNT, 0u, ups_selects_by_mass) + ups_thread;
        ups_set_digit_sum(ups_thread, ups_row_sum_get(ups_row_sum_at(row, sum)));
    }
}

fn ups_find_cut(row: u32, live: u32, first: UpsDigitScan, distance: vec2u) -> UpsCut {
    let bucket = ups_bin_with(distance, first);
    let candidates = ups_open_bucket(row, live, bucket.ordinal.x);
    // The select skips the high bits that all candidates share. If they all tie, it has nothing to do.
    let range = ups_range_of_candidates(candidates);
    let bits = min(32u - countLeadingZeros(range.x ^ range.y), UPS_BITS);
    return ups_finish_cut(candidates, UpsCut(vec2(range.x & ~ups_low_bits(bits), 0u), bucket.rest), bits);
}

// If top-k has a cut, its bucket is still open. The earlier buckets are kept whole.
fn ups_kept_masses(row: u32, live: u32, top_k: u32) -> array<vec2u, 2> {
    var by_top_k = ups_own_kept_masses(UpsSpan(0u, ups_open.candidates), top_k)[0];
    if ups_thread < ups_open.bucket {
        by_top_k = ups_add64(by_top_k, ups_row_sum_get(ups_row_sum_at(row, ups_thread)));
    }
    let by_min_p = ups_row_sum_get(ups_row_sum_at(row, UPS_LIKELY_MASS));
    return array(ups_workgroup_masses(array(by_top_k, vec2u()))[0], by_min_p);
}

// Narrows a tie down to its chunk. A greedy draw has opened no bucket yet, and its token lies in the first.
fn ups_ties_around(row: u32, draw: UpsDraw, tie: UpsTie) -> UpsTie {
    if draw.top_k == 1u {
        _ = ups_open_bucket(row, draw.live, 0u);
    }
    for (var done = 0u; done < ups_open.candidates; done += UPS_TILE) {
        ups_hold_tile(ups_part(UpsSpan(0u, ups_open.candidates), done, UPS_TILE));
        var ties = 0u;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            ties += u32(ups_held_ordinals[i].x == tie.ordinal);
        }
        let first = done + ups_thread * UPS_ITEMS;
        if ties > 0u && first < ups_open.candidates {
            ups_add_to_digit(first >> ups_open.piece_bits, vec2(ties, 0u));
        }
    }
    return ups_narrow_tie(tie, ups_params.chunk_length);
}
