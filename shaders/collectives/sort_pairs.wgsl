// The functions of `Collectives::sort_pairs`.

#needs $item, $value, $value_WORDS, $ITEMS, $ascending, $descending
#import collectives/order as $order: pack = $item_pack
#import collectives/move as $keys: WORDS = 1u, pack = $item_pack, unpack = $item_unpack, permute = $order_stage_permute
#import collectives/move as $values: item = $value, WORDS = $value_WORDS, pack = $value_pack, unpack = $value_unpack,
    permute = $order_stage_permute

struct $Pairs {
    keys: array<$item, $ITEMS>,
    values: array<$value, $ITEMS>,
}

fn $move(pairs: $Pairs, slots: array<u32, $ITEMS>) -> $Pairs {
    return $Pairs($keys_to(pairs.keys, slots), $values_to(pairs.values, slots));
}

fn $ascending(keys: array<$item, $ITEMS>, values: array<$value, $ITEMS>, len: u32) -> $Pairs {
    return $move($Pairs(keys, values), $order_slots(keys, len, false));
}

fn $descending(keys: array<$item, $ITEMS>, values: array<$value, $ITEMS>, len: u32) -> $Pairs {
    return $move($Pairs(keys, values), $order_slots(keys, len, true));
}
