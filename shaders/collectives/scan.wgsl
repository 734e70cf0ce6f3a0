// The functions of `Collectives::scan`.

#needs $item, $item_WORDS, $ITEMS, $exclusive, $inclusive
#import collectives/operator as $op: pack = $item_pack, unpack = $item_unpack, identity = $identity, combine = $combine
#import workgroup/scan as $tile: Item = array<u32,$item_WORDS>, WORDS = $item_WORDS,
    identity = $op_on_none, combine = $op_on_two, result = $result

struct $Scanned {
    items: array<$item, $ITEMS>,
    total: $item,
}

var<private> $is_inclusive: bool;

fn $result(before: array<u32, $item_WORDS>, item: array<u32, $item_WORDS>, through: array<u32, $item_WORDS>) -> array<u32, $item_WORDS> {
    if $is_inclusive {
        return through;
    }
    return before;
}

fn $scan(items: array<$item, $ITEMS>, initial: $item) -> $Scanned {
    var packed = $op_packed_all(items);
    workgroupBarrier();
    let total = $tile_scan(&packed, $item_pack(initial));
    return $Scanned($op_packed_undo(packed), $item_unpack(total));
}

fn $exclusive(items: array<$item, $ITEMS>, initial: $item) -> $Scanned {
    $is_inclusive = false;
    return $scan(items, initial);
}

fn $inclusive(items: array<$item, $ITEMS>, initial: $item) -> $Scanned {
    $is_inclusive = true;
    return $scan(items, initial);
}
