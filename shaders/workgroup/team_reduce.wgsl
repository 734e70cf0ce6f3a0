// Combines an item from each thread of a team, in order. A team's threads lie `stride` apart.

#needs $Item, $combine
#import workgroup/thread

var<workgroup> $totals: array<$Item, UPS_THREADS>;

// The total, in the thread that is member 0. `members` is uniform and a power of two. It holds barriers.
fn $reduce(item: $Item, member: u32, members: u32, stride: u32) -> $Item {
    var total = item;
    for (var distance = 1u; distance < members; distance *= 2u) {
        let turn = member & (2u * distance - 1u);
        if turn == distance {
            $totals[ups_thread] = total;
        }
        workgroupBarrier();
        if turn == 0u {
            total = $combine(total, $totals[min(ups_thread + distance * stride, UPS_THREADS - 1u)]);
        }
    }
    return total;
}
