// The caller's flags.

#import scan/flags

fn ups_is_kept(index: u32) -> bool {
    return ups_is_flagged(index);
}
