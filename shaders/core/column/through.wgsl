// Reads a column through indices: its element `i` is `values[indices[i]]`, or zeros if that index is past the values.
// The importer also gives all that core/column/read.wgsl needs, for the values.

#needs $indices     // The binding that holds the indices.
#needs $indices_at  // The index of the first of them in that binding.
#needs $len         // The number of values.
#import core/column/read as $values

// Returns one word of the element at `index`. No load is behind a branch, so that those of several elements overlap.
fn $word(index: u32, word: u32) -> u32 {
    let chosen = $indices[$indices_at + index];
    let exists = chosen < $len;
    return select(0u, $values_word(select(0u, chosen, exists), word), exists);
}
