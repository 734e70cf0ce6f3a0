// Exclusive prefix sums of `u32`s across threads: workgroup/thread_scan.wgsl with addition as its operator.
//
// All threads call these functions together. They contain barriers, and the caller must put another between two calls.

#needs $WORDS    // How many independent sums are made at once.
#needs $THREADS  // How many threads, from thread 0, take part: a multiple of 16 and of any subgroup size in use.
#import workgroup/thread_scan as $threads: Item = array<u32,$WORDS>, identity = $zeros, combine = $add

fn $zeros() -> array<u32, $WORDS> {
    var zeros: array<u32, $WORDS>;
    return zeros;
}

fn $add(a: array<u32, $WORDS>, b: array<u32, $WORDS>) -> array<u32, $WORDS> {
    var sums: array<u32, $WORDS>;
    for (var word = 0u; word < $WORDS; word++) { // unroll
        sums[word] = a[word] + b[word];
    }
    return sums;
}

// Returns, for each word, the sum of `own` over the earlier threads.
fn $before(own: array<u32, $WORDS>) -> array<u32, $WORDS> {
    return $threads_scan(own).before;
}

// Returns the sum of a single `word` over the earlier threads.
fn $word_before(word: u32) -> u32 {
    // This avoids `array(word)`, because naga's HLSL would define that constructor twice if an alias of the type has
    // one too.
    var own: array<u32, $WORDS>;
    own[0] = word;
    return $before(own)[0];
}
