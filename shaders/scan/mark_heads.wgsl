// Prepares a scan by offsets. It turns the offsets into a bitmap with one bit for each element, set where a segment
// starts, so that the scan can run as if the caller had given head flags. It takes two dispatches:
//
//   1. With UPS_CLEARS, each thread clears one word of the bitmap.
//   2. Each thread sets the bit of one segment.

#needs UPS_THREADS
#import core/bounds
#import core/count

override UPS_CLEARS: bool;

@group(0) @binding(3) var<storage, read_write> ups_heads: array<atomic<u32>>;

fn ups_mark_head(index: u32) {
    atomicOr(&ups_heads[ups_params.heads_at + index / 32u], 1u << (index % 32u));
}

@compute @workgroup_size(UPS_THREADS)
fn ups_mark_heads(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let own = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if UPS_CLEARS {
        if own <= ups_count() / 32u {
            atomicStore(&ups_heads[ups_params.heads_at + own], 0u);
        }
    } else if own < ups_params.segments {
        let span = ups_segment(own, ups_count());
        if span.len > 0u {
            ups_mark_head(span.first);
        }
        // The end of the last segment is marked too, because a reverse scan must restart there.
        if own == ups_params.segments - 1u {
            ups_mark_head(span.first + span.len);
        }
    }
}
