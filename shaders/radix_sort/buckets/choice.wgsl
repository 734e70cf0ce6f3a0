// The route that `sampler.wgsl` has chosen for this run, as the later dispatches read it.

#import radix_sort/buckets/cdf

// The keys take a pass for every digit that varies, as in plain Onesweep.
const UPS_BY_DIGITS = 0u;
// The keys take two passes into buckets. A key's bucket is its top 16 bits, or the top 16 bits of its quantile.
const UPS_BY_TOP_BITS = 1u;
const UPS_BY_CDF = 2u;

const UPS_BUCKET_BITS = 16u;
const UPS_BUCKET_PASSES = 2u;

// Evaluating the CDF makes each pass slower. That pays only for keys of two words, whose passes move more bytes.
const UPS_HAS_CDF = UPS_KEY_WORDS == 2u;

struct UpsChoice {
    // The arguments for an indirect dispatch of `sort_group.wgsl`.
    group_grid: array<u32, 3>,
    route: u32,
    // The number of live elements. It is copied here because a pass has no binding left for the caller's count.
    count: u32,
    // The number of bucket groups, which is zero on the route by digits.
    bucket_groups: u32,
    // Whether the sample has found a key that is out of order.
    has_descent: u32,
    // How often the plan has run, which gives each run a different sample.
    runs: u32,
    cdf_range: UpsCdfRange,
    cdf_pieces: array<u32, UPS_CDF_INTERVALS>,
}

// The choice has a buffer to itself, so this binding stays read-only, and WGSL takes its words for uniform. Only the
// histogram's variant declares it writable, for the sampler.
@group(0) @binding(13) var<storage, read> ups_choice: UpsChoice;

// Returns a sortable key's highest 32 bits, among those that the caller sorts by.
fn ups_top_bits(key: UpsKey) -> u32 {
    return ups_high_word(ups_key_shifted_up(key, UPS_KEY_BITS - ups_params.bits));
}

// Cuts are sought at a fixed stride, and each then moves back to the start of its bucket. A group can therefore be
// longer than the stride by one bucket, and the *slack* is the part of the tile that is kept free for that. The CDF's
// buckets are less even, so they get more.
fn ups_slack(route: u32) -> u32 {
    return select(ups_params.slack, ups_params.cdf_slack, route == UPS_BY_CDF);
}

fn ups_cut_stride(route: u32) -> u32 {
    return ups_params.group_tile - ups_slack(route);
}
