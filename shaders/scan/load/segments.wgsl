// The elements, each with whether a segment starts at it.

#import scan/element/*
#import scan/heads/*

fn ups_load(index: u32) -> UpsItem {
    var value = ups_value(ups_load_element(index));
    // Going backwards, a segment is entered just below the next one's head.
    let head = select(0u, ~0u, ups_is_head(index + u32(UPS_REVERSE)));
    if UPS_MAY_HAVE_INITIAL {
        value = ups_choose(value, ups_value_combine(ups_value(ups_initial()), value), head);
    }
    return ups_item(value, head);
}
