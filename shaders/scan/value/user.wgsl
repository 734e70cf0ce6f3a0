// The caller's `identity` and `combine`.

#needs UpsValue, ups_user_pack, ups_user_unpack

fn ups_value_identity() -> UpsValue {
    return ups_user_pack(identity());
}

fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {
    return ups_user_pack(combine(ups_user_unpack(a), ups_user_unpack(b)));
}
