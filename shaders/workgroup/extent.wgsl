// Finds the lowest and the highest key of a tile, in any arrangement, with atomics in workgroup memory.
// All threads call `$clear`, pass a barrier, and call `$find`.

#needs $Key      // The type of a key: an unsigned number as an array of words, low word first.
#needs $WORDS    // The number of words in a key.
#needs $ITEMS    // The number of keys in each thread.
#needs $is_less  // fn(a: Key, b: Key) -> bool: whether a is the lower number.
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

// Returns the extent of the whole tile to every thread. It contains one barrier for each word of a key.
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
    // Atomics are one word wide, so the extremes are found a word at a time, from the high word down. A thread stays in
    // the running for the minimum (x) or the maximum (y) while its own matches the words found so far.
    var extent: $Extent;
    var is_candidate = vec2(true);
    for (var turn = 0u; turn < $WORDS; turn++) { // unroll
        let word = $WORDS - 1u - turn;
        atomicMin(&$lows[word], select(~0u, own.low[word], is_candidate.x));
        atomicMax(&$highs[word], select(0u, own.high[word], is_candidate.y));
        workgroupBarrier();
        extent.low[word] = atomicLoad(&$lows[word]);
        extent.high[word] = atomicLoad(&$highs[word]);
        is_candidate &= vec2(own.low[word] == extent.low[word], own.high[word] == extent.high[word]);
    }
    return extent;
}
