// Sorts the segments of a tile, in any arrangement, by merging runs of 1, 2, 4... elements. An element
// stays with its thread, which tracks its position: in each round it moves past the elements of the
// sibling run that a binary search finds to order before it. Each round starts with a barrier.
// A key is an unsigned number of `$WORDS` words, low word first.

#needs $Key, $WORDS, $ITEMS, $is_less, $SKIPS_PADDING
#import core/words
#import workgroup/stage_keys as $keys

// The searches that a thread has under way. With 8, portable segments take a tenth longer on an H100.
const $BATCH = select($ITEMS, 4u, $ITEMS % 4u == 0u);
const $BATCHES = $ITEMS / $BATCH;

struct $Element {
    key: $Key,
    // Its segment within the tile, and its position in that.
    segment: UpsSpan,
    position: u32,
}

fn $slot(element: $Element) -> u32 {
    return element.segment.first + element.position;
}

// The position at which the run starts that the element's own run merges with.
fn $sibling(element: $Element, width: u32) -> u32 {
    return min((element.position & ~(width - 1u)) ^ width, element.segment.len);
}

fn $merge(elements: ptr<function, array<$Element, $ITEMS>>, width: u32, first: u32) {
    // The slots up to which the sibling run is known to order before, and at which it ends.
    var passed: array<u32, $BATCH>;
    var ends: array<u32, $BATCH>;
    var bounds: array<$Key, $BATCH>;
    var has_sibling = false;
    for (var i = 0u; i < $BATCH; i++) { // unroll
        let element = (*elements)[first + i];
        passed[i] = element.segment.first + $sibling(element, width);
        ends[i] = min(passed[i] + width, element.segment.first + element.segment.len);
        has_sibling |= passed[i] < ends[i];
        // Ties go to the earlier run, so a key of the later one passes all below the next key.
        var carry = (element.position & width) != 0u;
        for (var word = 0u; word < $WORDS; word++) { // unroll
            bounds[i][word] = element.key[word] + u32(carry);
            carry &= bounds[i][word] == 0u;
        }
        passed[i] = select(passed[i], ends[i], carry);
    }
    // The test costs 3% in a full tile.
    if $SKIPS_PADDING && !has_sibling {
        return;
    }
    // There are width + 1 outcomes. Allowing for more takes no extra step, and keeps the probes off
    // powers of two, which would all fall in one memory bank.
    var outcomes = width + 1u + width * 79u / 128u;
    loop {
        for (var i = 0u; i < $BATCH; i++) { // unroll
            let probe = min(passed[i] + outcomes / 2u, ends[i]);
            passed[i] = select(passed[i], probe, $is_less($keys_staged(probe - 1u), bounds[i]));
        }
        outcomes -= outcomes / 2u;
        // At the top, this test costs 6% on an H200.
        if outcomes <= 1u {
            break;
        }
    }
    for (var i = 0u; i < $BATCH; i++) { // unroll
        let element = (*elements)[first + i];
        let overtaken = passed[i] - element.segment.first - $sibling(element, width);
        // Segments that overlap can leave runs unsorted.
        (*elements)[first + i].position = min((element.position & ~width) + overtaken, element.segment.len - 1u);
    }
}

// Each element's slot in the sorted tile. No segment is longer than `longest`, which is uniform.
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
