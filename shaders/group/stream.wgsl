// The grid of a kernel whose threads work alone. The workgroups take the tiles in turns, so that a count on the GPU
// needs no more workgroups than fill the device. A thread holds UPS_ITEMS elements of a tile, which lie UPS_THREADS
// apart.
//
// Parameter: `workgroups` is the size of the grid.

#needs UPS_THREADS, UPS_ITEMS
#import core/count

struct UpsStreamIds {
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) thread: u32,
}

// Returns this thread's first element in its workgroup's first tile.
fn ups_stream_start(ids: UpsStreamIds) -> u32 {
    return (ups_params.first_workgroup + ids.group.x) * UPS_THREADS * UPS_ITEMS + ids.thread;
}

// Returns the distance from one of a workgroup's tiles to its next.
fn ups_stream_step() -> u32 {
    return ups_params.workgroups * UPS_THREADS * UPS_ITEMS;
}
