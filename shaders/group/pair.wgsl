// The second half of a join. An expansion has given each pair its left row, and its rank among that row's pairs. This
// kernel replaces the rank by the right row. The count is that of the pairs, so every pair costs the same.

#import group/matches
#import group/stream

@group(0) @binding(2) var<storage, read> ups_matches: array<u32>;
// The right rows, listed by group.
@group(0) @binding(3) var<storage, read> ups_members: array<u32>;
@group(0) @binding(4) var<storage, read> ups_left_rows: array<u32>;
@group(0) @binding(5) var<storage, read_write> ups_right_rows: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_pair_rows(ids: UpsStreamIds) {
    let count = ups_count();
    var found: array<u32, UPS_ITEMS>;
    for (var first = ups_stream_start(ids); first < count; first += ups_stream_step()) {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let left_row = ups_left_rows[ups_params.left_rows_at + min(first + i * UPS_THREADS, count - 1u)];
            found[i] = ups_matches[ups_params.matches_at + left_row];
        }
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if first + i * UPS_THREADS < count {
                let at = ups_params.right_rows_at + first + i * UPS_THREADS;
                var right_row = select(found[i] - UPS_IS_ONLY_MATCH, UPS_NONE, found[i] == UPS_NONE);
                if found[i] < UPS_IS_ONLY_MATCH {
                    right_row = ups_members[ups_params.members_at + found[i] + ups_right_rows[at]];
                }
                ups_right_rows[at] = right_row;
            }
        }
    }
}
