// The *extent* of some values: the least and the greatest of those that are finite. `find_extents.wgsl` finds one for
// each of its workgroups, and `write_edges.wgsl` combines those.
//
// An extent holds the two values' ordinals, the least in xy and the greatest in zw. An ordinal is the unsigned integer
// that orders as the value does, and has 32 bits unless the value has 64.

#import core/u64
#import workgroup/thread_scan as ups_threads_extents: Item = vec4u, THREADS = UPS_THREADS, identity = ups_no_extent,
    combine = ups_joined_extents

// Returns the extent of no values, whose least lies above its greatest.
fn ups_no_extent() -> vec4u {
    return vec4(~0u, ~0u, 0u, 0u);
}

fn ups_joined_extents(a: vec4u, b: vec4u) -> vec4u {
    return vec4(ups_min64(a.xy, b.xy), select(a.zw, b.zw, ups_less64(a.zw, b.zw)));
}

// Combines one extent from each thread, and returns the result to all of them. It contains barriers.
fn ups_workgroup_extent(own: vec4u) -> vec4u {
    return ups_threads_extents_scan(own).total;
}
