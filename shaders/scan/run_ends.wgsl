// Whether an element is the last of a run of elements with the same bits.

fn ups_ends_run(index: u32) -> bool {
    let next = min(index + 1u, ups_count() - 1u);
    var ends = next == index;
    for (var word = 0u; word < UPS_KEPT_WORDS; word++) {
        ends |= ups_input_word(index * UPS_KEPT_WORDS + word) != ups_input_word(next * UPS_KEPT_WORDS + word);
    }
    return ends;
}
