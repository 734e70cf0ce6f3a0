// An input of a transform that is a view: a field, a bitmap, or elements through indices. Each thread reads its own
// elements.

#needs $read        // fn(index: u32, word: u32) -> u32: reads one word of an element; see core/column/.
#needs $UNITS       // The number of units in an element; see core/column/read.wgsl.
#needs $HELD_UNITS  // The number of units in all of a thread's elements.
#import transform/tile

// This thread's elements, with a word for each unit.
var<private> $units: array<u32, $HELD_UNITS>;

fn $load(span: UpsSpan) {
    for (var j = 0u; j < $HELD_UNITS; j++) { // unroll
        $units[j] = $read(ups_grouped_index(span, j / $UNITS), j % $UNITS);
    }
}

// Returns one word of this thread's i-th element.
fn $word(i: u32, word: u32) -> u32 {
    return $units[i * $UNITS + word];
}
