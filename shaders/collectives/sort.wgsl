// The WGSL of `Collectives::sort` in the crate upsweep-workgroup, whose documentation describes the public functions.
// support/order.wgsl finds where each key belongs, and support/move.wgsl takes it there. Rust declares `$item_pack` and
// `$item_unpack`.

#needs $item                    // The type of a key.
#needs $ITEMS                   // The number of keys in each thread.
#needs $ascending, $descending  // The public names of the functions.
#import collectives/support/order as $order: pack = $item_pack
#import collectives/support/move as $keys: WORDS = 1u, pack = $item_pack, unpack = $item_unpack,
    permute = $order_stage_permute

fn $ascending(keys: array<$item, $ITEMS>, len: u32) -> array<$item, $ITEMS> {
    return $keys_move(keys, $order_slots(keys, len, false));
}

fn $descending(keys: array<$item, $ITEMS>, len: u32) -> array<$item, $ITEMS> {
    return $keys_move(keys, $order_slots(keys, len, true));
}
