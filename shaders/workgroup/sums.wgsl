// `$WORDS` sums at once over the first `$THREADS` threads. It keeps thread_scan's rules.

#needs $WORDS, $THREADS
#import workgroup/thread_scan/* as $threads: Item = array<u32,$WORDS>, identity = $zeros, combine = $add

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

fn $before(own: array<u32, $WORDS>) -> array<u32, $WORDS> {
    return $threads_scan(own).before;
}

// Of one word. Not by `array(word)`: naga's HLSL would define that twice beside an alias's constructor.
fn $word_before(word: u32) -> u32 {
    var own: array<u32, $WORDS>;
    own[0] = word;
    return $before(own)[0];
}
