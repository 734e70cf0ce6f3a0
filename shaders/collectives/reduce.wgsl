// The function of `Collectives::reduce`.

#needs $item, $item_WORDS, $ITEMS, $total
#import collectives/operator as $op: pack = $item_pack, unpack = $item_unpack, identity = $identity, combine = $combine
#import workgroup/reduce as $tile: Item = array<u32,$item_WORDS>, WORDS = $item_WORDS,
    identity = $op_on_none, combine = $op_on_two

fn $total(items: array<$item, $ITEMS>) -> $item {
    var packed = $op_packed_all(items);
    workgroupBarrier();
    return $item_unpack($tile_reduce(&packed));
}
