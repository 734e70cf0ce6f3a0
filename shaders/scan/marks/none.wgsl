// A tile holds its items whole. See bits.wgsl.

#needs UPS_RUN_LENGTH, ups_round_scan
#import scan/operator

alias UpsHeld = UpsItem;

fn ups_held_part(item: UpsItem) -> UpsItem {
    return item;
}

fn ups_unmarked(item: UpsItem, i: u32) -> UpsItem {
    return item;
}

fn ups_marked(value: UpsItem, i: u32) -> UpsItem {
    return value;
}

fn ups_pad_marks(len: u32) {}

fn ups_block_marks() {}

fn ups_stripe_marks() {}

fn ups_scan_round(values: ptr<function, array<UpsItem, UPS_RUN_LENGTH>>, round: u32, carry: UpsItem) -> UpsItem {
    return ups_round_scan(values, carry);
}
