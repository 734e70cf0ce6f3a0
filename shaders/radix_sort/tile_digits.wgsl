// The digits of all of a thread's keys, with one branch on the route.

#import radix_sort/digit
#import workgroup/tile

fn ups_digits_of_canonical(digit: UpsDigit, keys: array<UpsKey, UPS_ITEMS>) -> array<u32, UPS_ITEMS> {
    var values: array<u32, UPS_ITEMS>;
    if UPS_HAS_CHOICE && ups_route() == UPS_BY_CURVE {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            values[i] = ups_digit_on_curve(digit, keys[i]);
        }
    } else {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            values[i] = ups_digit_of_key(digit, keys[i]);
        }
    }
    return values;
}

// Unless `has_ties`, the keys are canonical as they are.
fn ups_digit_values(digit: UpsDigit, keys: array<UpsKey, UPS_ITEMS>, has_ties: bool) -> array<u32, UPS_ITEMS> {
    var values = ups_digits_of_canonical(digit, keys);
    if UPS_HAS_NUMERIC_KEYS && has_ties {
        let of_zero = ups_digit_value(digit, UpsKey());
        let of_nan = ups_digit_value(digit, ups_key_nan());
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            values[i] = select(values[i], select(of_zero, of_nan, ups_key_is_nan(keys[i])), ups_key_may_tie(keys[i]));
        }
    }
    return values;
}
