// A stable merge sort of the segments of one tile. The tile may be in any arrangement, and may hold many segments.
//
// Elements never leave their threads. Instead, each keeps track of its position in its segment, and the result is the
// *slot*, the place in the sorted tile, to which the caller should move it. The rounds merge sorted runs of width 1, 2,
// 4 and so on in pairs, and in each round:
//
// 1. Every element writes its key to its current slot in workgroup memory.
// 2. By a binary search, it counts the keys in the *sibling* run, the other one of the pair, that belong before it.
// 3. Its position in the merged run is its position in its own run plus that count.
//
// The importer must also give `put` and `get`, the workgroup memory that workgroup/stage_keys.wgsl needs.

#needs $Key            // The type of a key: an unsigned number as an array of words, low word first.
#needs $WORDS          // The number of words in a key.
#needs $ITEMS          // The number of elements in each thread.
#needs $is_less        // fn(a: Key, b: Key) -> bool: whether a is the lower number.
#needs $SKIPS_PADDING  // A `bool`: whether to skip the searches of elements that have no sibling run, such as padding.
#import core/words
#import workgroup/stage_keys as $keys

// A thread interleaves the searches of this many elements, to hide the latency of workgroup memory. With 8, a segmented
// sort on the portable path takes a tenth longer on an H100.
const $BATCH = select($ITEMS, 4u, $ITEMS % 4u == 0u);
const $BATCHES = $ITEMS / $BATCH;

struct $Element {
    key: $Key,
    // The slots of the element's segment, and its current position within the segment.
    segment: UpsSpan,
    position: u32,
}

// The element's current slot in the tile.
fn $slot(element: $Element) -> u32 {
    return element.segment.first + element.position;
}

// The position in the segment at which the element's sibling run starts, or the segment's length if it has none.
fn $sibling(element: $Element, width: u32) -> u32 {
    return min((element.position & ~(width - 1u)) ^ width, element.segment.len);
}

// Steps 2 and 3, for the `$BATCH` elements of this thread from index `first` on. The runs are `width` long.
fn $merge(elements: ptr<function, array<$Element, $ITEMS>>, width: u32, first: u32) {
    // For each search: the slot below which the sibling run is known to belong before the element, the slot at which
    // that run ends, and the bound that a key must be less than to belong before.
    var passed: array<u32, $BATCH>;
    var ends: array<u32, $BATCH>;
    var bounds: array<$Key, $BATCH>;
    var has_sibling = false;
    for (var i = 0u; i < $BATCH; i++) { // unroll
        let element = (*elements)[first + i];
        passed[i] = element.segment.first + $sibling(element, width);
        ends[i] = min(passed[i] + width, element.segment.first + element.segment.len);
        has_sibling |= passed[i] < ends[i];
        // Ties go to the earlier run, so an element of the later run takes its key plus one as the bound. If that
        // overflows, the whole sibling run belongs before the element.
        var carry = (element.position & width) != 0u;
        for (var word = 0u; word < $WORDS; word++) { // unroll
            bounds[i][word] = element.key[word] + u32(carry);
            carry &= bounds[i][word] == 0u;
        }
        passed[i] = select(passed[i], ends[i], carry);
    }
    // The test is optional because it costs 3% when the tile is full.
    if $SKIPS_PADDING && !has_sibling {
        return;
    }
    // A search has width + 1 possible outcomes. Allowing for more takes no extra step, and keeps the probes away from
    // powers of two, which would all fall in one memory bank.
    var outcomes = width + 1u + width * 79u / 128u;
    loop {
        for (var i = 0u; i < $BATCH; i++) { // unroll
            let probe = min(passed[i] + outcomes / 2u, ends[i]);
            passed[i] = select(passed[i], probe, $is_less($keys_staged(probe - 1u), bounds[i]));
        }
        outcomes -= outcomes / 2u;
        // The loop tests at its end, because a test at the top costs 6% on an H200.
        if outcomes <= 1u {
            break;
        }
    }
    for (var i = 0u; i < $BATCH; i++) { // unroll
        let element = (*elements)[first + i];
        let overtaken = passed[i] - element.segment.first - $sibling(element, width);
        // A caller's segments may overlap, which can leave runs unsorted. The `min` keeps the position in range even
        // then.
        (*elements)[first + i].position = min((element.position & ~width) + overtaken, element.segment.len - 1u);
    }
}

// Returns the slot of each of this thread's elements in the sorted tile. `longest` is a uniform bound on the segments'
// lengths. All threads call this together, and each round starts with a barrier.
fn $slots(elements: ptr<function, array<$Element, $ITEMS>>, longest: u32) -> array<u32, $ITEMS> {
    for (var width = 1u; width < longest; width *= 2u) {
        workgroupBarrier();
        for (var i = 0u; i < $ITEMS; i++) { // unroll
            $keys_stage($slot((*elements)[i]), (*elements)[i].key);
        }
        workgroupBarrier();
        for (var batch = 0u; batch < $BATCHES; batch++) { // unroll
            $merge(elements, width, batch * $BATCH);
        }
    }
    var slots: array<u32, $ITEMS>;
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        slots[i] = $slot((*elements)[i]);
    }
    return slots;
}
