// The first half of a join: looks each left row up in the hash table of the right rows, and writes its number of pairs
// and where to find their right rows. The right rows have been grouped, and pair.wgsl gets them listed by group.
//
// Parameters:
// - `fewest_pairs`: the pairs of a row without a match, which is 1 in a left join and 0 in an inner one.
// - `last_group`: the highest id that a group of right rows can have.

#import group/matches
#import group/stream
#import group/tabled
#import group/keys as ups_sought: array = ups_left, at = ups_params.left_at, strides = ups_params.left_strides
#import group/find as ups_partners: hash = ups_sought_hash, equals = ups_sought_equals

@group(0) @binding(3) var<storage, read> ups_table: array<u32>;
@group(0) @binding(4) var<storage, read> ups_left: array<u32>;
// The group of each right row, and the offset of each group in the list.
@group(0) @binding(5) var<storage, read> ups_ids: array<u32>;
@group(0) @binding(6) var<storage, read> ups_offsets: array<u32>;
@group(0) @binding(7) var<storage, read_write> ups_matches: array<u32>;
@group(0) @binding(8) var<storage, read_write> ups_pairs: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_match_rows(ids: UpsStreamIds) {
    let count = ups_count();
    let has_repeats = ups_table[ups_params.table_at + UPS_HEADER_HAS_REPEATS] != 0u;
    for (var row = ups_stream_start(ids); row < count; row += ups_stream_step()) {
        let first = ups_partners_first_row(row);
        var found = first | UPS_IS_ONLY_MATCH;
        var pairs = select(1u, ups_params.fewest_pairs, first == UPS_NONE);
        if has_repeats & (first != UPS_NONE) {
            let at = ups_params.offsets_at + min(ups_ids[ups_params.ids_at + first], ups_params.last_group);
            pairs = ups_offsets[at + 1u] - ups_offsets[at];
            found = select(ups_offsets[at], found, pairs == 1u);
        }
        ups_matches[ups_params.matches_at + row] = found;
        ups_pairs[ups_params.pairs_at + row] = pairs;
    }
}
