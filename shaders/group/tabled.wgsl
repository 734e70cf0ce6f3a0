// The keys of the rows that go into the hash table, with the functions `ups_tabled_hash` and `ups_tabled_equals`.

#import group/keys as ups_tabled: array = ups_keys, at = ups_params.keys_at, strides = ups_params.key_strides

@group(0) @binding(2) var<storage, read> ups_keys: array<u32>;
