// Reads one column of a table. Rust generates the readers from the templates in core/column, so the values and their
// validity may each be an array or a view.

// Whether the kernel reads the column's values.
#choice column_values: unread, read
// Whether the column says which of its rows are valid.
#choice column_nulls: absent, present

#if column_values == read
#needs ups_column_values_word
#import core/element

// Returns the value in `row` as an element, whether or not it is null.
fn ups_column_value(row: u32) -> vec2u {
    return vec2(ups_column_values_word(row, 0u), ups_column_values_word(row, UPS_WORDS - 1u)) & UPS_MASK;
}
#endif

#if column_nulls == present
#needs ups_column_valid_word
#endif

fn ups_column_is_valid(row: u32) -> bool {
#if column_nulls == present
    return ups_column_valid_word(row, 0u) != 0u;
#else
    return true;
#endif
}
