// Each element's prefix within its segment.

#import scan/prefix

fn ups_result(before: UpsItem, item: UpsItem, through: UpsItem) -> UpsItem {
    if UPS_INCLUSIVE {
        return through;
    }
    return ups_item(ups_choose(ups_value(before), ups_value(ups_initial()), item[UPS_HEAD]), through[UPS_HEAD]);
}
