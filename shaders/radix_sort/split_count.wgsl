// Hands a count on the GPU to one of two sorts, and gives the other a count of zero. A plan with a large capacity has
// passes with large tiles, each of which takes as long for a few keys as for a full tile. So if the live keys fit one
// workgroup, the local sort takes them instead.

#import core/count

// The local sort's count, and then the long sort's.
@group(0) @binding(2) var<storage, read_write> ups_counts: array<u32, 2>;

@compute @workgroup_size(1)
fn ups_split_count() {
    let count = ups_count();
    let is_short = count <= ups_params.most_short;
    ups_counts[0] = select(0u, count, is_short);
    ups_counts[1] = select(count, 0u, is_short);
}
