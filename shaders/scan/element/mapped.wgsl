// What the caller's `map` makes of an element.

#needs ups_user_map
#import scan/operator
#import scan/input
#import scan/parameters

fn ups_load_element(index: u32) -> UpsItem {
    return ups_bare_item(ups_user_map(index, ups_params.first + index));
}
