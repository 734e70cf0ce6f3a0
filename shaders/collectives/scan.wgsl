// The WGSL of `Collectives::scan` in the crate upsweep-workgroup, whose documentation describes the public functions.
// Subgroups can shuffle only words, so the items are packed into words first. Rust declares `$item_pack` and
// `$item_unpack` for the user's type, and `$identity` and `$combine` from the user's operator.

#needs $item                   // The user's type.
#needs $item_WORDS             // The number of words that it packs into.
#needs $ITEMS                  // The number of items in each thread.
#needs $exclusive, $inclusive  // The public names of the functions.
#import collectives/support/operator as $op: pack = $item_pack, unpack = $item_unpack,
    identity = $identity, combine = $combine
#import workgroup/scan as $tile: Item = array<u32,$item_WORDS>, WORDS = $item_WORDS,
    identity = $op_packed_identity, combine = $op_packed_combine, result = $result

struct $Scanned {
    items: array<$item, $ITEMS>,
    total: $item,
}

// Tells `$result` which of the two public functions is running, so that they can share one copy of the scan.
var<private> $is_inclusive: bool;

fn $result(
    exclusive: array<u32, $item_WORDS>, item: array<u32, $item_WORDS>, inclusive: array<u32, $item_WORDS>
) -> array<u32, $item_WORDS> {
    if $is_inclusive {
        return inclusive;
    }
    return exclusive;
}

fn $scan(items: array<$item, $ITEMS>, initial: $item) -> $Scanned {
    var packed = $op_items_pack_all(items);
    // Other threads may still be reading the workgroup memory of an earlier call.
    workgroupBarrier();
    let total = $tile_scan(&packed, $item_pack(initial));
    return $Scanned($op_items_unpack_all(packed), $item_unpack(total));
}

fn $exclusive(items: array<$item, $ITEMS>, initial: $item) -> $Scanned {
    $is_inclusive = false;
    return $scan(items, initial);
}

fn $inclusive(items: array<$item, $ITEMS>, initial: $item) -> $Scanned {
    $is_inclusive = true;
    return $scan(items, initial);
}
