// Compares two elements of `$WORDS` words by their bits.

#needs $WORDS, $word

fn $differ(a: u32, b: u32) -> bool {
    var differences = $word(a, 0u) ^ $word(b, 0u);
    for (var word = 1u; word < $WORDS; word++) {
        differences |= $word(a, word) ^ $word(b, word);
    }
    return differences != 0u;
}
