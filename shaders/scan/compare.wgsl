// A template that tests two elements for equality, to find where a run of equal keys or values ends. Elements are
// compared by their bits, except that for floats -0 equals +0 and every NaN equals every other, as in a sort.

// An element has `$WORDS` words, and `$word(index, word)` reads one. If `$ARE_FLOATS`, it is an f32 or an f64.
#needs $WORDS, $ARE_FLOATS, $word
#import core/u64

// Returns a float without its sign, with its top word in `y`.
fn $magnitude(index: u32) -> vec2u {
    return vec2(select(0u, $word(index, 0u), $WORDS == 2u), $word(index, $WORDS - 1u) & 0x7fffffffu);
}

// Returns whether the elements at the indices `a` and `b` differ.
fn $differ(a: u32, b: u32) -> bool {
    var differences = $word(a, 0u) ^ $word(b, 0u);
    for (var word = 1u; word < $WORDS; word++) {
        differences |= $word(a, word) ^ $word(b, word);
    }
    if $ARE_FLOATS {
        let infinity = vec2(0u, select(0x7f800000u, 0x7ff00000u, $WORDS == 2u));
        let first = $magnitude(a);
        let second = $magnitude(b);
        let are_nans = ups_less64(infinity, first) & ups_less64(infinity, second);
        differences = select(differences, 0u, are_nans | ups_is_zero(first | second));
    }
    return differences != 0u;
}
