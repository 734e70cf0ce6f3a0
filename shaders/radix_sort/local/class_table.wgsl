// The list of a sort's short segments, ordered by size class. A segment of class c has at most 2^c elements, and more
// than half that many. A workgroup of the local sort takes segments of one class only, so that tiny segments pay for
// few merge steps. `list_segments.wgsl` writes the list and its table, and `sort.wgsl` reads them.
//
//   the table   | the number of segments in each class | how many of each are listed so far | the live count |
//   the list    | the indices of the segments of class 0 | those of class 1 | ...

#needs UPS_CLASSES

// Where the second and the third part of the table start.
const UPS_LISTED_SO_FAR = UPS_CLASSES;
const UPS_LIVE_ELEMENTS = 2u * UPS_CLASSES;

@group(0) @binding(11) var<storage, read_write> ups_listed: array<u32>;

fn ups_class_of(len: u32) -> u32 {
    return 32u - countLeadingZeros(len - 1u);
}
