// The WGSL of `Collectives::reduce` in the crate upsweep-workgroup, whose documentation describes the public functions.
// Subgroups can shuffle only words, so the items are packed into words first. Rust declares `$item_pack` and
// `$item_unpack` for the user's type, and `$identity` and `$combine` from the user's operator.

#needs $item        // The user's type.
#needs $item_WORDS  // The number of words that it packs into.
#needs $ITEMS       // The number of items in each thread.
#needs $total       // The public name of the function.
#import collectives/support/operator as $op: pack = $item_pack, unpack = $item_unpack,
    identity = $identity, combine = $combine
#import workgroup/reduce as $tile: Item = array<u32,$item_WORDS>, WORDS = $item_WORDS,
    identity = $op_packed_identity, combine = $op_packed_combine

fn $total(items: array<$item, $ITEMS>) -> $item {
    var packed = $op_items_pack_all(items);
    // Other threads may still be reading the workgroup memory of an earlier call.
    workgroupBarrier();
    return $item_unpack($tile_reduce(&packed));
}
