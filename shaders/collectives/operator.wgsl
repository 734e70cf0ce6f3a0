// The caller's operator, on words.

#needs $item_WORDS, $pack, $unpack, $identity, $combine
#import collectives/packed as $packed: WORDS = $item_WORDS

fn $on_none() -> array<u32, $item_WORDS> {
    return $pack($identity());
}

fn $on_two(a: array<u32, $item_WORDS>, b: array<u32, $item_WORDS>) -> array<u32, $item_WORDS> {
    return $pack($combine($unpack(a), $unpack(b)));
}
