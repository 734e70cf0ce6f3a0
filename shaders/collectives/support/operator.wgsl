// Wraps a user's operator so that it works on packed items, which are arrays of words. The reduce and the scan use
// this.

#needs $item_WORDS  // The number of words that the user's type packs into.
#needs $pack        // fn(item) -> array of words.
#needs $unpack      // fn(array of words) -> item.
#needs $identity    // fn() -> item: the identity of the operator.
#needs $combine     // fn(earlier: item, later: item) -> item: the operator.
#import collectives/support/packed as $items: WORDS = $item_WORDS

fn $packed_identity() -> array<u32, $item_WORDS> {
    return $pack($identity());
}

fn $packed_combine(a: array<u32, $item_WORDS>, b: array<u32, $item_WORDS>) -> array<u32, $item_WORDS> {
    return $pack($combine($unpack(a), $unpack(b)));
}
