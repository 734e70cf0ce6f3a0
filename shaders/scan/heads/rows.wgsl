// A segment starts at each row.

// Whether the row length divides it, without a division; see `Rows` in Rust.
fn ups_is_head(index: u32) -> bool {
    let product = (ups_params.first + index) * ups_params.divisor.x;
    return ((product >> ups_params.divisor.y) | (product << ((32u - ups_params.divisor.y) % 32u))) <= ups_params.divisor.z;
}
