// Reads the values of a histogram. A thread loads *items*, each of which is a word of packed values or one 64-bit
// value. A value narrower than a word is widened to the bits of a u32, an i32 or an f32.
//
// The Rust code gives these constants:
//
//   UPS_IS_SIGNED      1 for signed integers and floats, and 0 for unsigned integers
//   UPS_HALF_FRACTION  the fraction bits of a 16-bit float, and 0 for any other type

#needs UPS_IS_SIGNED, UPS_HALF_FRACTION
#import core/element

// Whether the values are floats.
override UPS_BINS_FLOATS: bool = false;

@group(0) @binding(2) var<storage, read> ups_input: array<u32>;

// Whether a value has up to 32 bits, or 64.
#choice histogram_value: narrow, wide
#if histogram_value == narrow

#import core/half

// The bits of a value, or of an item.
alias UpsBits = u32;

fn ups_input_item(item: u32) -> UpsBits {
    return ups_input[ups_params.input_at + item];
}

// Extracts an element from its item.
fn ups_unpacked_value(word: UpsBits, element: u32) -> UpsBits {
    if UPS_HALF_FRACTION > 0u {
        return ups_widened(ups_extract(vec2(word), element).x, UPS_HALF_FRACTION);
    }
    if UPS_IS_SIGNED != 0u {
        return bitcast<u32>(extractBits(bitcast<i32>(word), ups_shift_of(element), UPS_BITS));
    }
    return ups_extract(vec2(word), element).x;
}

// Returns the bits of a value as two words, low word first.
fn ups_value_words(value: UpsBits) -> vec2u {
    return vec2(value, 0u);
}

#else

alias UpsBits = vec2u;

fn ups_input_item(item: u32) -> UpsBits {
    let at = ups_params.input_at + 2u * item;
    return vec2(ups_input[at], ups_input[at + 1u]);
}

fn ups_unpacked_value(item: UpsBits, element: u32) -> UpsBits {
    return item;
}

fn ups_value_words(value: UpsBits) -> vec2u {
    return value;
}

#endif
