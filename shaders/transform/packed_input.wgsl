// An input of a transform whose elements lie side by side, so that its tile is loaded as plain words. The importer also
// gives all that transform/words.wgsl and core/column/read.wgsl need.

#needs $array, $at, $BITS, $HELD, $IS_STAGED
#needs $UNITS       // The number of units in an element; see core/column/read.wgsl.
#needs $HELD_UNITS  // The number of units in all of a thread's elements.
#import core/column/read as $column
#import transform/words as $words

// This thread's elements, with a word for each unit.
var<private> $units: array<u32, $HELD_UNITS>;

// Starts the loads of the tile. Past the span they take its last word, so that no load is behind a branch.
fn $load(span: UpsSpan) {
    let last = ($words_bits_of(span.len) - 1u) / 32u;
    for (var j = 0u; j < $HELD; j++) { // unroll
        $words_held[j] = $array[$at + $words_first_word(span.first) + min($words_position(j, $IS_STAGED), last)];
    }
}

// Turns the loaded words into this thread's elements. All threads call this together.
fn $unpack(span: UpsSpan) {
    const PER_WORD = 32u / $BITS;
    $words_exchange(true);
    for (var j = 0u; j < $HELD_UNITS; j++) { // unroll
        $units[j] = $column_unit($words_held[j / PER_WORD], j % PER_WORD * $BITS);
    }
    // The last word stands for the last element only if it is all of that element.
    if ($UNITS > 1u || PER_WORD > 1u) && span.len < UPS_TILE {
        for (var word = 0u; word < $UNITS; word++) { // unroll
            let of_last = $column_word(span.first + span.len - 1u, word);
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                $units[i * $UNITS + word] = select(of_last, $units[i * $UNITS + word], ups_grouped(i) < span.len);
            }
        }
    }
}

// Returns one word of this thread's i-th element.
fn $word(i: u32, word: u32) -> u32 {
    return $units[i * $UNITS + word];
}
