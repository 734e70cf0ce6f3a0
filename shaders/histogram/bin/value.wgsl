// An integer is its own bin.

fn ups_value_bin(value: u32) -> u32 {
    return value;
}
