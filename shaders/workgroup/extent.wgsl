// The lowest and the highest of a tile's keys, which are arrays of `$WORDS` words, low word first.
// The caller puts a barrier between clearing and finding.

#needs $Key, $WORDS, $ITEMS, $is_less
#import workgroup/thread

struct $Extent {
    low: $Key,
    high: $Key,
}

var<workgroup> $lows: array<atomic<u32>, $WORDS>;
var<workgroup> $highs: array<atomic<u32>, $WORDS>;

fn $clear() {
    if ups_thread < $WORDS {
        atomicStore(&$lows[ups_thread], ~0u);
        atomicStore(&$highs[ups_thread], 0u);
    }
}

// Holds a barrier for each word.
fn $find(keys: array<$Key, $ITEMS>) -> $Extent {
    var own = $Extent(keys[0], keys[0]);
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        if $is_less(keys[i], own.low) {
            own.low = keys[i];
        }
        if $is_less(own.high, keys[i]) {
            own.high = keys[i];
        }
    }
    // From the high word down, among the threads that are still level with the best.
    var extent: $Extent;
    var is_level = vec2(true);
    for (var turn = 0u; turn < $WORDS; turn++) { // unroll
        let word = $WORDS - 1u - turn;
        atomicMin(&$lows[word], select(~0u, own.low[word], is_level.x));
        atomicMax(&$highs[word], select(0u, own.high[word], is_level.y));
        workgroupBarrier();
        extent.low[word] = atomicLoad(&$lows[word]);
        extent.high[word] = atomicLoad(&$highs[word]);
        is_level &= vec2(own.low[word] == extent.low[word], own.high[word] == extent.high[word]);
    }
    return extent;
}
