// The digits of all of a thread's keys, with one branch on the route.

#import radix_sort/digit
#import workgroup/tile

// The keys are canonical.
fn ups_digit_values(digit: UpsDigit, keys: array<UpsKey, UPS_ITEMS>) -> array<u32, UPS_ITEMS> {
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
