// Compares two elements of `$WORDS` words by their bits. If `$ARE_FLOATS`, each is an f32 or an f64, and
// then the zeros are equal and so are all NaNs, as they are to a sort.

#needs $WORDS, $ARE_FLOATS, $word
#import core/u64

// A float without its sign, with the top word in y.
fn $size(index: u32) -> vec2u {
    return vec2(select(0u, $word(index, 0u), $WORDS == 2u), $word(index, $WORDS - 1u) & 0x7fffffffu);
}

fn $differ(a: u32, b: u32) -> bool {
    var differences = $word(a, 0u) ^ $word(b, 0u);
    for (var word = 1u; word < $WORDS; word++) {
        differences |= $word(a, word) ^ $word(b, word);
    }
    if $ARE_FLOATS {
        let infinity = vec2(0u, select(0x7f800000u, 0x7ff00000u, $WORDS == 2u));
        let first = $size(a);
        let second = $size(b);
        let are_nans = ups_less64(infinity, first) & ups_less64(infinity, second);
        differences = select(differences, 0u, are_nans | ups_is_zero(first | second));
    }
    return differences != 0u;
}
