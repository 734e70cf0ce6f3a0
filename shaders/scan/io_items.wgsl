// A plain scan, and the scan of any other kind's partial results.

fn ups_load(index: u32) -> UpsItem {
    return ups_load_element(index);
}

fn ups_result(before: UpsItem, item: UpsItem, through: UpsItem) -> UpsItem {
    if UPS_INCLUSIVE {
        return through;
    }
    return before;
}
