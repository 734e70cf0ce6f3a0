// The functions of `Collectives::load`.

#needs $item, $ITEMS, $striped, $blocked
#import workgroup/load as $in: Item = $item, place = ups_striped, read = $read
#import workgroup/exchange as $through: Item = $item

fn $striped(first: u32, len: u32, filler: $item) -> array<$item, $ITEMS> {
    var items: array<$item, $ITEMS>;
    if len > 0u {
        $in_load(&items, UpsSpan(first, len));
    }
    $in_pad(&items, len, filler);
    return items;
}

fn $blocked(first: u32, len: u32, filler: $item) -> array<$item, $ITEMS> {
    var items = $striped(first, len, filler);
    workgroupBarrier();
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        $through_put_striped(i, items[i]);
    }
    $through_get_blocked(&items);
    return items;
}
