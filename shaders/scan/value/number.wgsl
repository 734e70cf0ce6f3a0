// The built-in operators, on the bits of a number.

#needs UpsValue
#import scan/number/*

override UPS_OPERATOR: u32;
const UPS_SUM = 0u;
const UPS_PRODUCT = 1u;
const UPS_MIN = 2u;

override UPS_IS_SIGNED: bool;
override UPS_IS_FLOAT: bool;

const UPS_SIGN_BIT = 0x80000000u;

fn ups_value_identity() -> UpsValue {
    if UPS_OPERATOR == UPS_SUM {
        return ups_zero_number();
    }
    if UPS_OPERATOR == UPS_PRODUCT {
        return ups_one_number();
    }
    return ups_extreme_number(UPS_OPERATOR == UPS_MIN);
}

// No `switch`: FXC refuses a function that ends in one whose arms all return.
fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {
    if UPS_OPERATOR == UPS_SUM {
        return ups_sum_of(a, b);
    }
    if UPS_OPERATOR == UPS_PRODUCT {
        return ups_product_of(a, b);
    }
    return ups_extreme_of(a, b, UPS_OPERATOR == UPS_MIN);
}
