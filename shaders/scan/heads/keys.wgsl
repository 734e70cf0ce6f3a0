// A segment starts where the key changes. The binding has a key more at each end, if the array has.

#import scan/keys

fn ups_is_head(index: u32) -> bool {
    let own = min(index + ups_params.keys_lead, ups_params.last_key);
    return ups_keys_differ(own, max(own, 1u) - 1u);
}
