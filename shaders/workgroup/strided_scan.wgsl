// Scans an item from each thread, in `stride` chains: a thread follows the one `stride` before it.

#needs $Item, $identity, $combine
#import workgroup/thread

var<workgroup> $through: array<$Item, UPS_THREADS>;

// What precedes the item in its chain. `stride` is uniform and not zero. It holds barriers, and needs
// another between two calls.
fn $before(item: $Item, stride: u32) -> $Item {
    var through = item;
    $through[ups_thread] = through;
    workgroupBarrier();
    for (var distance = stride; distance < UPS_THREADS; distance *= 2u) {
        if ups_thread >= distance {
            through = $combine($through[ups_thread - distance], through);
        }
        workgroupBarrier();
        $through[ups_thread] = through;
        workgroupBarrier();
    }
    var before = $identity();
    if ups_thread >= stride {
        before = $through[ups_thread - stride];
    }
    return before;
}
