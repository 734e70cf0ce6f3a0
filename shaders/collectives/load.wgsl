// The WGSL of `Collectives::load` in the crate upsweep-workgroup, whose documentation describes the public functions. A
// blocked load is a striped load, which coalesces, and then an exchange through workgroup memory. Rust declares
// `$read`, from the user's expression.

#needs $item               // The user's type.
#needs $ITEMS              // The number of items in each thread.
#needs $striped, $blocked  // The public names of the functions.
#import workgroup/load as $in: Item = $item, place = ups_striped, read = $read
#import workgroup/exchange as $exchange: Item = $item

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
    // Other threads may still be reading the tile of an earlier call.
    workgroupBarrier();
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        $exchange_put_striped(i, items[i]);
    }
    $exchange_get_blocked(&items);
    return items;
}
