// One thread's share of the words of a packed column, on their way between memory and the caller's function.
//
// A thread works on whole groups. If a group has several words, then neighbouring threads that access their own groups
// would be that many words apart, and would not coalesce. Such a column is *staged*: memory is accessed with
// neighbouring threads on neighbouring words, and the words change threads through workgroup memory.

#needs $GROUP_WORDS  // The number of words in a group.
#needs $HELD         // The number of words in all of a thread's groups.
#needs $IS_STAGED
#import transform/tile

var<private> $held: array<u32, $HELD>;

// Returns the position, among the tile's words, of this thread's j-th word: in the striped arrangement, or else in that
// of whole groups.
fn $position(j: u32, is_striped: bool) -> u32 {
    let in_groups = (ups_thread + j / $GROUP_WORDS * UPS_THREADS) * $GROUP_WORDS + j % $GROUP_WORDS;
    return select(in_groups, ups_thread + j * UPS_THREADS, is_striped);
}

// Returns the index of the first word of the tile that starts at element `first`.
fn $first_word(first: u32) -> u32 {
    return first / UPS_GROUP * $GROUP_WORDS;
}

// Returns the number of bits in `len` elements.
fn $bits_of(len: u32) -> u32 {
    return len * (32u * $GROUP_WORDS / UPS_GROUP);
}

// Groups of an even size would conflict in the banks of workgroup memory, so they get a gap after every 32 words.
fn $slot(position: u32) -> u32 {
    return position + select(0u, position / 32u, $GROUP_WORDS % 2u == 0u);
}

// Moves the words of a staged column from one arrangement to the other. All threads call this together.
fn $exchange(from_striped: bool) {
    if $IS_STAGED {
        workgroupBarrier();
        for (var j = 0u; j < $HELD; j++) { // unroll
            ups_transform_stage[$slot($position(j, from_striped))] = $held[j];
        }
        workgroupBarrier();
        for (var j = 0u; j < $HELD; j++) { // unroll
            $held[j] = ups_transform_stage[$slot($position(j, !from_striped))];
        }
    }
}
