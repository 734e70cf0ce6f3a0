// What a row adds to its group's counter in tally.wgsl. Every total is made of integer sums and maxima, which come out
// the same in any order.
//
// - `one`: 1, for a count.
// - `high_word`, `low_word`: a word of the value's ordinal, for a minimum or a maximum. A 64-bit type takes two passes,
//   and in the second only the rows that have their group's greatest high word take part.
// - `integer`: the value, extended to the width of the counter.
// - `exponent`, `fixed_point`: the two passes of a float sum. The first finds each group's greatest exponent. The
//   second adds the values in a fixed-point format that puts this exponent at bit UPS_FIXED_POINT_TOP.
#choice group_amount: one, high_word, low_word, integer, exponent, fixed_point

#import group/column

#if group_amount == low_word || group_amount == fixed_point
// Each group's result from the first of two passes.
@group(0) @binding(4) var<storage, read> ups_guides: array<u32>;
#endif

#if group_amount == high_word || group_amount == low_word || group_amount == exponent
const UPS_KEEPS_GREATEST = true;
#else
const UPS_KEEPS_GREATEST = false;
#endif

#if group_amount == high_word || group_amount == low_word
#import core/ordinal
#elif group_amount == integer
#import core/arithmetic/integer
#elif group_amount != one
#import group/fixed_point
#endif

// Returns the amount of a row that is not null, low word first. `id` is its group.
fn ups_amount_of(row: u32, id: u32) -> vec4u {
#if group_amount == one
    return vec4(1u, 0u, 0u, 0u);
#elif group_amount == high_word
    return vec4(ups_ordinal(ups_column_value(row))[UPS_WORDS - 1u], 0u, 0u, 0u);
#elif group_amount == low_word
    let ordinal = ups_ordinal(ups_column_value(row));
    return vec4(select(0u, ordinal.x, ordinal.y == ups_guides[ups_params.guides_at + id]), 0u, 0u, 0u);
#elif group_amount == integer
    let value = ups_column_value(row);
    let sign = select(0u, ~0u, (UPS_SIGNED != 0u) & ups_is_negative(value));
    return vec4(value.x, select(sign, value.y, UPS_WORDS == 2u), sign, sign);
#elif group_amount == exponent
    return vec4(ups_field(ups_column_value(row)), 0u, 0u, 0u);
#else
    return ups_to_fixed_point(ups_column_value(row), ups_guides[ups_params.guides_at + id]);
#endif
}
