// The functions of `Collectives::store`.

#needs $item, $ITEMS, $striped, $blocked
#import workgroup/store as $out: Item = $item, place = ups_striped, write = $write
#import workgroup/exchange as $through: Item = $item

fn $striped(first: u32, len: u32, given: array<$item, $ITEMS>) {
    var items = given;
    $out_store(&items, UpsSpan(first, len));
}

fn $blocked(first: u32, len: u32, given: array<$item, $ITEMS>) {
    var items = given;
    workgroupBarrier();
    $through_put_blocked(&items);
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        items[i] = $through_get_striped(i);
    }
    $striped(first, len, items);
}
