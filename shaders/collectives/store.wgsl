// The WGSL of `Collectives::store` in the crate upsweep-workgroup, whose documentation describes the public functions.
// A blocked store is an exchange through workgroup memory, and then a striped store, which coalesces. Rust declares
// `$write`, from the user's statement.

#needs $item               // The user's type.
#needs $ITEMS              // The number of items in each thread.
#needs $striped, $blocked  // The public names of the functions.
#import workgroup/store as $out: Item = $item, place = ups_striped, write = $write
#import workgroup/exchange as $exchange: Item = $item

fn $striped(first: u32, len: u32, given: array<$item, $ITEMS>) {
    var items = given;
    $out_store(&items, UpsSpan(first, len));
}

fn $blocked(first: u32, len: u32, given: array<$item, $ITEMS>) {
    var items = given;
    // Other threads may still be reading the tile of an earlier call.
    workgroupBarrier();
    $exchange_put_blocked(&items);
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        items[i] = $exchange_get_striped(i);
    }
    $striped(first, len, items);
}
