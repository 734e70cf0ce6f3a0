// Finds where the keys of a blocked tile belong, for the sorts, with the merge sort of workgroup/sort.wgsl. The file
// also declares `$stage_permute`, which moves words to their slots through the same workgroup memory.
//
// The importer must also give `FLOAT` and `NUMERIC`, for core/key/narrow.wgsl.

#needs $item   // The type of a key: `u32`, `i32` or `f32`.
#needs $ITEMS  // The number of keys in each thread.
#needs $SIGN   // The sign bit if that type has one, and otherwise 0.
#needs $pack   // fn(item) -> array<u32, 1>: the bits of a key.
#import workgroup/thread
#import core/key/narrow as $key: Key = array<u32,1>, order = $order
#import workgroup/stage_plain as $stage: WORDS = UPS_THREADS*$ITEMS
#import workgroup/permute as $stage: place = $blocked, put = $stage_put, get = $stage_get
#import workgroup/sort as $merged: Key = array<u32,1>, WORDS = 1u, SKIPS_PADDING = false,
    is_less = $key_is_less, put = $stage_put, get = $stage_get

// The direction of the sort and the bits that it looks at, as core/key/narrow.wgsl takes them.
struct $Order {
    flip_high: u32,
    low_bit: u32,
    bits: u32,
}

var<private> $order: $Order;

// The position of this thread's i-th item in a blocked tile.
fn $blocked(i: u32) -> u32 {
    return ups_thread * $ITEMS + i;
}

// Returns the slot of each of this thread's keys. The tile's first `len` keys are sorted as one segment. Each later key
// is a segment by itself, and so stays where it is.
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
