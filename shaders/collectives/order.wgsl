// Where the keys of a blocked tile belong, and the stage through which they get there.

#needs $item, $ITEMS, $SIGN, $pack
#import workgroup/thread
#import core/key/narrow as $key: Key = array<u32,1>, order = $order
#import workgroup/stage_plain as $stage: WORDS = UPS_THREADS*$ITEMS
#import workgroup/permute as $stage: place = $blocked, put = $stage_put, get = $stage_get
#import workgroup/sort as $merged: Key = array<u32,1>, WORDS = 1u, SKIPS_PADDING = false,
    is_less = $key_is_less, put = $stage_put, get = $stage_get

struct $Order {
    flip_high: u32,
    low_bit: u32,
    bits: u32,
}

var<private> $order: $Order;

fn $blocked(i: u32) -> u32 {
    return ups_thread * $ITEMS + i;
}

// A key past the first `len` is a segment by itself.
fn $slots(keys: array<$item, $ITEMS>, len: u32, is_descending: bool) -> array<u32, $ITEMS> {
    $order = $Order(select($SIGN, ~$SIGN, is_descending), 0u, 32u);
    var elements: array<$merged_Element, $ITEMS>;
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        let position = select(0u, $blocked(i), $blocked(i) < len);
        let segment = UpsSpan($blocked(i) - position, select(1u, min(len, UPS_THREADS * $ITEMS), $blocked(i) < len));
        elements[i] = $merged_Element($key_sortable($pack(keys[i])), segment, position);
    }
    return $merged_slots(&elements, UPS_THREADS * $ITEMS);
}
