// The scratch through which token sampling spreads a long row over the device. `fill_buckets.wgsl` writes it, and
// `long_rows.wgsl` reads it. `draw.wgsl` has the overview.
//
// A row is cut two ways: by index into *chunks* of `chunk_length` tokens, which take a workgroup each, and by logit
// into UPS_BUCKETS *buckets*, the likeliest first. The tokens that one chunk has in one bucket are a *piece*. Tokens
// without mass can never be drawn and add nothing to any sum, so they are in no bucket.
//
// This file takes the parameters of `BucketParams`.

#needs UPS_BUCKETS
#import top_k/sample/row
#import core/counters as ups_row_sum: atomics = ups_row_sums, WORDS = 2u, KEEPS_MOST = false

// A row's sums are 64-bit numbers. They are the mass of each bucket, then the mass that min-p keeps, and then the
// number of tokens in each bucket. These constants count whole sums.
const UPS_LIKELY_MASS = UPS_BUCKETS;
const UPS_FIRST_COUNT = UPS_BUCKETS + 1u;
const UPS_ROW_SUMS = 2u * UPS_BUCKETS + 1u;

// A chunk's record is the range of its ordinals that may be drawn, then the place in the chunk at which each of its
// pieces starts, and then the end of the last piece. These constants count words.
const UPS_FIRST_PIECE = 2u;
const UPS_RECORD_WORDS = UPS_BUCKETS + 3u;

// For each row, its sums.
@group(0) @binding(6) var<storage, read_write> ups_row_sums: array<atomic<u32>>;
// For each chunk, its record.
@group(0) @binding(7) var<storage, read_write> ups_chunk_records: array<u32>;
// For each chunk, the ordinals of its pieces, one piece after another. Within a piece they are in no particular order.
@group(0) @binding(8) var<storage, read_write> ups_pieces: array<u32>;

// Returns the first word of one of a row's sums.
fn ups_row_sum_at(row: u32, sum: u32) -> u32 {
    return 2u * (row * UPS_ROW_SUMS + sum);
}

// Returns the first word of the record of one of a row's chunks.
fn ups_record_at(row: u32, chunk: u32) -> u32 {
    return (row * ups_params.chunks + chunk) * UPS_RECORD_WORDS;
}

// Returns the tokens of a chunk, in a row that has `live` of them.
fn ups_chunk_tokens(chunk: u32, live: u32) -> UpsSpan {
    return ups_part(UpsSpan(0u, live), chunk * ups_params.chunk_length, ups_params.chunk_length);
}

// Returns the range of the row's ordinals that may be drawn, from its chunks' records. The result is uniform. It
// contains barriers.
fn ups_range_of_chunks(row: u32) -> vec2u {
    var own = UPS_EMPTY_RANGE;
    for (var done = 0u; done < ups_params.chunks; done += UPS_THREADS) {
        if done + ups_thread < ups_params.chunks {
            let at = ups_record_at(row, done + ups_thread);
            own = ups_join_ranges(own, vec2(ups_chunk_records[at], ups_chunk_records[at + 1u]));
        }
    }
    return ups_workgroup_range(own);
}
