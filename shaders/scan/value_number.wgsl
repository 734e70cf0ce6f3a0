// The built-in operators, on the bits of a number. A width file supplies the arithmetic.

override UPS_OPERATOR: u32;
const UPS_SUM = 0u;
const UPS_PRODUCT = 1u;
const UPS_MIN = 2u;
const UPS_MAX = 3u;

override UPS_KIND: u32;
const UPS_UNSIGNED = 0u;
const UPS_SIGNED = 1u;
const UPS_FLOAT = 2u;

const UPS_SIGN = 0x80000000u;

fn ups_value_identity() -> UpsValue {
    if UPS_OPERATOR == UPS_MIN || UPS_OPERATOR == UPS_MAX {
        return ups_extreme(UPS_OPERATOR == UPS_MIN);
    }
    return ups_small_number(u32(UPS_OPERATOR == UPS_PRODUCT));
}

// No `switch`: FXC refuses a function that ends in one whose arms all return.
fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {
    if UPS_OPERATOR == UPS_SUM {
        return ups_add(a, b);
    }
    if UPS_OPERATOR == UPS_PRODUCT {
        return ups_multiply(a, b);
    }
    let keeps_a = ups_is_less(a, b) == (UPS_OPERATOR == UPS_MIN);
    if ups_is_nan(a) || (keeps_a && !ups_is_nan(b)) {
        return a;
    }
    return b;
}
