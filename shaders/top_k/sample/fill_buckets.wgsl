// The two dispatches that cut long rows of logits into buckets, each with a workgroup for each chunk. A chunk is one
// tile. `buckets.wgsl` describes what they write.
//
// 1. `ups_find_chunk_range` records the range of a chunk's ordinals, and clears the row's sums.
// 2. `ups_fill_buckets` now knows the row's likeliest token, and so every token's mass and bucket. It groups the
//    chunk's ordinals by bucket with a counting sort, and adds the pieces' masses and lengths to the row's sums.

#import top_k/sample/buckets
#import core/counters as ups_piece_mass: atomics = ups_piece_masses, WORDS = 2u, KEEPS_MOST = false
#import workgroup/histogram as ups_piece_lengths: BINS = UPS_BUCKETS
#import workgroup/stage_plain as ups_grouped: WORDS = UPS_TILE
#import workgroup/stage_plain as ups_piece_starts: WORDS = UPS_BUCKETS
#import workgroup/sums as ups_earlier_pieces: WORDS = 1u, THREADS = UPS_BUCKETS

// One thread takes each bucket.
const_assert UPS_THREADS >= UPS_BUCKETS;

// The mass of each piece, and then the chunk's mass that min-p keeps, in two words each.
var<workgroup> ups_piece_masses: array<atomic<u32>, 2u * (UPS_BUCKETS + 1u)>;

// Step 1.
@compute @workgroup_size(UPS_THREADS)
fn ups_find_chunk_range(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let row = (ups_params.first_workgroup + group.x) / ups_params.chunks;
    let chunk = (ups_params.first_workgroup + group.x) % ups_params.chunks;
    let tokens = ups_chunk_tokens(chunk, ups_begin_row(row));
    var own = UPS_EMPTY_RANGE;
    if tokens.len > 0u {
        own = ups_drawable_range(ups_load_tokens(tokens));
    }
    let range = ups_workgroup_range(own);
    if ups_is_leader {
        ups_chunk_records[ups_record_at(row, chunk)] = range.x;
        ups_chunk_records[ups_record_at(row, chunk) + 1u] = range.y;
    }
    if chunk == 0u {
        for (var sum = ups_thread; sum < UPS_ROW_SUMS; sum += UPS_THREADS) {
            ups_row_sum_clear(ups_row_sum_at(row, sum));
        }
    }
}

// Returns the bucket of a token that has mass. The buckets are equally wide in logits. They reach down to the row's
// `worst` ordinal, or to a ratio of 2^-32 if that comes first. Rounding never reverses the order of two tokens.
fn ups_bucket_of(ordinal: u32, worst: u32) -> u32 {
    let scale = f32(UPS_BUCKETS) / clamp(-ups_log2_ratio(worst), 1e-20, 32.0);
    let bucket = min(u32(-ups_log2_ratio(ordinal) * scale), UPS_BUCKETS - 1u);
    // A best logit of +inf has no ratio.
    return select(bucket, 0u, ordinal == ups_draw.best);
}

// Adds one of the chunk's sums to the row's.
fn ups_add_to_row(row: u32, sum: u32, amount: vec2u) {
    if !ups_is_zero(amount) {
        ups_row_sum_add(ups_row_sum_at(row, sum), amount);
    }
}

// Step 2.
@compute @workgroup_size(UPS_THREADS)
fn ups_fill_buckets(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let row = (ups_params.first_workgroup + group.x) / ups_params.chunks;
    let chunk = (ups_params.first_workgroup + group.x) % ups_params.chunks;
    let live = ups_begin_row(row);
    let tokens = ups_chunk_tokens(chunk, live);
    var ordinals: array<vec2u, UPS_ITEMS>;
    if tokens.len > 0u {
        ordinals = ups_load_tokens(tokens);
    }
    ups_piece_lengths_clear();
    if ups_thread < UPS_BUCKETS {
        ups_piece_mass_clear(2u * ups_thread);
    }
    if ups_is_leader {
        ups_piece_mass_clear(2u * UPS_LIKELY_MASS);
    }
    let range = ups_range_of_chunks(row);
    let draw = ups_share_draw(ups_read_draw(row, live, range.x));
    if draw.best == UPS_NONE || ups_chunk_tokens(chunk, draw.live).len == 0u {
        return;
    }

    // Count and weigh the pieces. A token's place holds its bucket in x, and its number within the piece in y.
    var places: array<vec2u, UPS_ITEMS>;
    var likely = vec2u();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let mass = ups_mass(ordinals[i].x);
        places[i].x = UPS_NONE;
        if mass > 0u {
            let bucket = ups_bucket_of(ordinals[i].x, range.y);
            places[i] = vec2(bucket, ups_piece_lengths_add(bucket));
            ups_piece_mass_add(2u * bucket, vec2(mass, 0u));
        }
        likely = ups_add64(likely, vec2(select(0u, mass, ups_is_likely(ordinals[i].x)), 0u));
    }
    if draw.min_p > 0u && !ups_is_zero(likely) {
        ups_piece_mass_add(2u * UPS_LIKELY_MASS, likely);
    }
    workgroupBarrier();

    // Lay the pieces end to end, and report them.
    let length = ups_piece_lengths_count(min(ups_thread, UPS_BUCKETS - 1u));
    let start = ups_earlier_pieces_word_before(length);
    let record = ups_record_at(row, chunk) + UPS_FIRST_PIECE;
    if ups_thread < UPS_BUCKETS {
        ups_piece_starts_put(ups_thread, start);
        ups_chunk_records[record + ups_thread] = start;
    }
    if ups_thread == UPS_BUCKETS - 1u {
        ups_chunk_records[record + UPS_BUCKETS] = start + length;
    }
    workgroupBarrier();

    // Group the ordinals in workgroup memory, so that their stores coalesce. The places past the last piece are stored
    // too, but never read.
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if places[i].x != UPS_NONE {
            ups_grouped_put(min(ups_piece_starts_get(places[i].x) + places[i].y, UPS_TILE - 1u), ordinals[i].x);
        }
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_pieces[(row * ups_params.chunks + chunk) * UPS_TILE + ups_striped(i)] = ups_grouped_get(ups_striped(i));
    }
    if ups_thread < UPS_BUCKETS {
        ups_add_to_row(row, UPS_FIRST_COUNT + ups_thread, vec2(length, 0u));
        ups_add_to_row(row, ups_thread, ups_piece_mass_get(2u * ups_thread));
    }
    if ups_is_leader {
        ups_add_to_row(row, UPS_LIKELY_MASS, ups_piece_mass_get(2u * UPS_LIKELY_MASS));
    }
}
