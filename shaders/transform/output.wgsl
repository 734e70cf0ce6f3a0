// An output of a transform. The results are packed into words in registers, and then stored. The importer also gives
// all that transform/words.wgsl needs.

#needs $array, $at, $BITS, $FRACTION  // As in core/column/read.wgsl.
#needs $UNITS                         // The number of units in an element.
#needs $HELD, $IS_STAGED
#import core/half
#import transform/words as $words

// Sets one word of this thread's i-th result. A narrow integer keeps its low bits, and a 16-bit float is rounded. The
// results must come in order, since the first one in a word clears the others.
fn $put(i: u32, word: u32, value: u32) {
    const PER_WORD = 32u / $BITS;
    var bits = value & ups_low_bits($BITS);
    if $FRACTION != 0u {
        bits = ups_narrowed(value, $FRACTION);
    }
    let unit = i * $UNITS + word;
    let earlier = select($words_held[unit / PER_WORD], 0u, unit % PER_WORD == 0u);
    $words_held[unit / PER_WORD] = earlier | (bits << (unit % PER_WORD * $BITS));
}

// Stores the results of `span`. All threads call this together.
fn $store(span: UpsSpan) {
    $words_exchange(false);
    let first = $at + $words_first_word(span.first);
    let whole_words = $words_bits_of(span.len) / 32u;
    var ending = 0u;
    var has_ending = false;
    for (var j = 0u; j < $HELD; j++) { // unroll
        let position = $words_position(j, $IS_STAGED);
        if position < whole_words {
            $array[first + position] = $words_held[j];
        }
        ending = select(ending, $words_held[j], position == whole_words);
        has_ending |= position == whole_words;
    }
    // Narrow elements may end inside a word, whose other bits must stay. No other thread touches that word.
    let live = ups_low_bits($words_bits_of(span.len) % 32u);
    if $BITS < 32u && (has_ending & (live != 0u)) {
        $array[first + whole_words] = ($array[first + whole_words] & ~live) | (ending & live);
    }
}
