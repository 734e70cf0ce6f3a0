// The route of a whole input, which was chosen from a sample of its keys.

#import radix_sort/choice

const UPS_HAS_CHOICE = true;

// It shares its buffer with nothing, so it stays read-only and its words are uniform.
@group(0) @binding(13) var<storage, read> ups_choice: UpsChoice;

fn ups_route() -> u32 {
    return ups_choice.route;
}

// Whether the sweep has nothing to do from this element on. A workgroup then need not queue for a ticket.
fn ups_is_spare(first: u32) -> bool {
    return ups_params.dispatch >= ups_choice.sweeps || first >= ups_choice.count;
}

fn ups_seems_in_order() -> bool {
    return ups_choice.has_descent == 0u;
}

fn ups_live_count() -> u32 {
    return ups_choice.count;
}

// The key is canonical.
fn ups_height_on_curve(key: UpsKey) -> u32 {
    let depth = ups_depth(ups_choice.reach, ups_key_counted_bits(key));
    return ups_height(ups_choice.pieces[ups_cell(depth)], depth);
}
