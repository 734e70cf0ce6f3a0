// A scan that starts again at each head flag, or at each row.

override UPS_ROWS: bool;

@group(0) @binding(4) var<storage, read> ups_extra: array<u32>;

// Going backwards, a segment is entered just below the next one's head.
fn ups_is_head(index: u32) -> bool {
    let boundary = index + u32(UPS_REVERSE);
    if UPS_ROWS {
        return (ups_params.first + boundary) % ups_params.length == 0u;
    }
    // The last element has no flag after it; the scan starts there, so either answer is right.
    return ups_extra[min(ups_params.extra_at + boundary, arrayLength(&ups_extra) - 1u)] != 0u;
}

fn ups_load(index: u32) -> UpsItem {
    var item = ups_load_element(index);
    let is_head = ups_is_head(index);
    if is_head {
        item = ups_combine(ups_initial(), item);
    }
    item[UPS_HEAD] = u32(is_head);
    return item;
}

fn ups_result(before: UpsItem, item: UpsItem, through: UpsItem) -> UpsItem {
    if UPS_INCLUSIVE {
        return through;
    }
    if item[UPS_HEAD] != 0u {
        return ups_initial();
    }
    return before;
}
