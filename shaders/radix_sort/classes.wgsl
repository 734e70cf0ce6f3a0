// Short segments are listed by size class, so that a workgroup holds only segments that need the same
// number of merges. One of class c has at most 2^c elements, and more than half that.
//
//   the table   how many segments each class has
//               how many of those are listed so far
//               the number of live elements
//   the list    the indices of the segments of class 0, then of class 1...

#needs UPS_CLASSES

const UPS_LISTED_SO_FAR = UPS_CLASSES;
const UPS_LIVE_ELEMENTS = 2u * UPS_CLASSES;

@group(0) @binding(11) var<storage, read_write> ups_listed: array<u32>;

fn ups_class_of(len: u32) -> u32 {
    return 32u - countLeadingZeros(len - 1u);
}
