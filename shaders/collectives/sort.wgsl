// The functions of `Collectives::sort`.

#needs $item, $ITEMS, $ascending, $descending
#import collectives/order as $order: pack = $item_pack
#import collectives/move as $keys: WORDS = 1u, pack = $item_pack, unpack = $item_unpack, permute = $order_stage_permute

fn $ascending(keys: array<$item, $ITEMS>, len: u32) -> array<$item, $ITEMS> {
    return $keys_to(keys, $order_slots(keys, len, false));
}

fn $descending(keys: array<$item, $ITEMS>, len: u32) -> array<$item, $ITEMS> {
    return $keys_to(keys, $order_slots(keys, len, true));
}
