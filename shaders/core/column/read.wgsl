// Reads a *column*, which is one argument of a caller's function, element by element. The same code reads a plain
// array, one field of an array of records, and a bitmap: they differ only in their stride and offset.
//
// Strides and offsets count *units*. A unit is an element if those are narrower than a word, and otherwise a word.

#needs $array     // The binding that holds the column.
#needs $at        // The index of the column's first word in the binding.
#needs $BITS      // The size of a unit: 1, 8, 16 or 32.
#needs $STRIDE    // The number of units from one element to the next.
#needs $offset    // The number of units before the first element.
#needs $SIGNED    // Whether a narrow element is a signed integer.
#needs $FRACTION  // For a 16-bit float, the number of bits in its fraction. Zero for every other type.
#import core/half

// Returns the unit that starts at bit `shift` of `stored`. A narrow number becomes the bits of a u32, an i32 or an f32.
fn $unit(stored: u32, shift: u32) -> u32 {
    let at_top = stored << (32u - $BITS - shift);
    if $SIGNED {
        return bitcast<u32>(bitcast<i32>(at_top) >> (32u - $BITS));
    }
    if $FRACTION != 0u {
        return ups_widened(at_top >> 16u, $FRACTION);
    }
    return at_top >> (32u - $BITS);
}

// Returns one word of the element at `index`.
fn $word(index: u32, word: u32) -> u32 {
    const PER_WORD = 32u / $BITS;
    let unit = $offset + index * $STRIDE + word;
    return $unit($array[$at + unit / PER_WORD], unit % PER_WORD * $BITS);
}
