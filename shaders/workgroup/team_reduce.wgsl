// Many small reductions at once. The workgroup is divided into *teams* of equal size, and each team combines one item
// from each of its threads, in order, by a binary tree in workgroup memory.

#needs $Item     // The type of an item.
#needs $combine  // fn(earlier: Item, later: Item) -> Item: an associative operator.
#import workgroup/thread

var<workgroup> $totals: array<$Item, UPS_THREADS>;

// Returns the team's total to the thread that is member 0, and partial totals to the others. This thread is number
// `member` of `members`, which must be uniform and a power of two. Consecutive members lie `stride` threads apart. All
// threads call this together, and it contains barriers.
fn $reduce(item: $Item, member: u32, members: u32, stride: u32) -> $Item {
    var total = item;
    for (var distance = 1u; distance < members; distance *= 2u) {
        // In each block of 2 * distance members, the one in the middle hands its total to the first.
        let in_block = member & (2u * distance - 1u);
        if in_block == distance {
            $totals[ups_thread] = total;
        }
        workgroupBarrier();
        if in_block == 0u {
            total = $combine(total, $totals[min(ups_thread + distance * stride, UPS_THREADS - 1u)]);
        }
    }
    return total;
}
