// The route of a whole input, which was chosen from a sample of its keys.

#import radix_sort/choice

const UPS_HAS_CHOICE = true;

@group(0) @binding(13) var<storage, read> ups_choice: UpsChoice;

fn ups_route() -> u32 {
    return ups_choice.route;
}

fn ups_most_sweeps() -> u32 {
    return ups_choice.sweeps;
}

fn ups_live_count() -> u32 {
    return ups_choice.count;
}

fn ups_height_on_curve(key: UpsKey) -> u32 {
    let depth = ups_depth(ups_choice.reach, ups_key_sortable(key));
    return ups_height(ups_choice.pieces[ups_cell(depth)], depth);
}
