// A scan that starts again at each head flag, or at each row.

override UPS_ROWS: bool;

@group(0) @binding(4) var<storage, read> ups_extra: array<u32>;

// Going backwards, a segment is entered just below the next one's head.
fn ups_is_head(index: u32) -> bool {
    let boundary = index + u32(UPS_REVERSE);
    if UPS_ROWS {
        // Whether the row length divides it, without a division; see `divisibility_test` in Rust.
        let product = (ups_params.first + boundary) * ups_params.divisor.x;
        return ((product >> ups_params.divisor.y) | (product << ((32u - ups_params.divisor.y) % 32u))) <= ups_params.divisor.z;
    }
    // The last element has no flag after it; the scan starts there, so either answer is right.
    return ups_extra[min(ups_params.extra_at + boundary, arrayLength(&ups_extra) - 1u)] != 0u;
}

fn ups_load(index: u32) -> UpsItem {
    var value = ups_value(ups_load_element(index));
    let head = select(0u, ~0u, ups_is_head(index));
    if UPS_MAY_HAVE_INITIAL {
        value = ups_choose(value, ups_value_combine(ups_value(ups_initial()), value), head);
    }
    return ups_item(value, head);
}

fn ups_result(before: UpsItem, item: UpsItem, through: UpsItem) -> UpsItem {
    if UPS_INCLUSIVE {
        return through;
    }
    return ups_item(ups_choose(ups_value(before), ups_value(ups_initial()), item[UPS_HEAD]), through[UPS_HEAD]);
}
