// What the caller's `predicate` says.

#needs ups_user_predicate
#import scan/parameters

fn ups_is_kept(index: u32) -> bool {
    return ups_user_predicate(index, index);
}
