// The route of a sort that has no choice.

#import radix_sort/choice

const UPS_HAS_CHOICE = false;

fn ups_route() -> u32 {
    return UPS_BY_DIGITS;
}

fn ups_is_spare(first: u32) -> bool {
    return false;
}

fn ups_seems_in_order() -> bool {
    return false;
}

fn ups_live_count() -> u32 {
    return ups_count();
}

fn ups_height_on_curve(key: UpsKey) -> u32 {
    return 0u;
}
