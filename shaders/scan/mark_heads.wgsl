// Turns offsets into a bit for each element, set where a segment starts.

#needs UPS_THREADS
#import core/bounds
#import core/count

// The first dispatch clears the bits, with a thread for each word, and the second has one for each segment.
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
        // A reverse scan enters the last segment there.
        if own == ups_params.segments - 1u {
            ups_mark_head(span.first + span.len);
        }
    }
}
