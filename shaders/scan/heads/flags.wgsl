// A segment starts at each flag that is not zero.

#import scan/flags

// The last element has no flag after it; a reverse scan starts there, so either answer is right.
fn ups_is_head(index: u32) -> bool {
    return ups_is_flagged(index);
}
