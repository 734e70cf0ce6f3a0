// The WGSL of `Collectives::sort_pairs` in the crate upsweep-workgroup, whose documentation describes the public
// functions. support/order.wgsl finds where each key belongs, and support/move.wgsl takes it and its value there. Rust
// declares the functions that pack and unpack both types.

#needs $item                    // The type of a key.
#needs $value                   // The type of a value.
#needs $value_WORDS             // The number of words that a value packs into.
#needs $ITEMS                   // The number of pairs in each thread.
#needs $ascending, $descending  // The public names of the functions.
#import collectives/support/order as $order: pack = $item_pack
#import collectives/support/move as $keys: WORDS = 1u, pack = $item_pack, unpack = $item_unpack,
    permute = $order_stage_permute
#import collectives/support/move as $values: item = $value, WORDS = $value_WORDS,
    pack = $value_pack, unpack = $value_unpack, permute = $order_stage_permute

struct $Pairs {
    keys: array<$item, $ITEMS>,
    values: array<$value, $ITEMS>,
}

fn $move(pairs: $Pairs, slots: array<u32, $ITEMS>) -> $Pairs {
    return $Pairs($keys_move(pairs.keys, slots), $values_move(pairs.values, slots));
}

fn $ascending(keys: array<$item, $ITEMS>, values: array<$value, $ITEMS>, len: u32) -> $Pairs {
    return $move($Pairs(keys, values), $order_slots(keys, len, false));
}

fn $descending(keys: array<$item, $ITEMS>, values: array<$value, $ITEMS>, len: u32) -> $Pairs {
    return $move($Pairs(keys, values), $order_slots(keys, len, true));
}
