// Words of workgroup memory. On DX12 every access to an atomic is a read-modify-write, so a kernel
// that only moves words takes this stage.

#needs $WORDS

var<workgroup> $words: array<u32, $WORDS>;

fn $put(at: u32, word: u32) {
    $words[at] = word;
}

fn $get(at: u32) -> u32 {
    return $words[at];
}
