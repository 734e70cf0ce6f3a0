// What every scan kernel is told. The pieces around it are, from the bottom up:
//
//   value_*.wgsl   the operator on UpsValue, an array of words
//   item_*.wgsl    the operator on UpsItem, which is a value and perhaps a segment flag
//   io_*.wgsl      how items are made from the input and what is done with the results
//   tile.wgsl      the steps on one tile
//   the kernels    two_pass, single_pass and columns

struct UpsParams {
    first_workgroup: u32,
    count_at: u32,
    count_limit: u32,
    // The element at which this dispatch's bindings start.
    first: u32,
    input_at: u32,
    output_at: u32,
    // Head flags, selection flags or run lengths.
    extra_at: u32,
    // One item a tile, or UPS_NONE when a single tile holds everything.
    partials_at: u32,
    total_at: u32,
    total_words: u32,
    has_initial: u32,
    // Room in the output of a compaction.
    output_len: u32,
    // The scanned axis, its stride, and the rows that one thread of `columns` takes.
    length: u32,
    inner: u32,
    chunk: u32,
    // The tiles, or the chunks of `columns`, that these bindings cover.
    chunks: u32,
    initial: array<vec4u, 8>,
    divisor: vec3u,
    // A zero that the compiler cannot see.
    zero: u32,
}

override UPS_INCLUSIVE: bool = false;
override UPS_REVERSE: bool = false;
override UPS_IN_PLACE: bool = false;
// False only for segments without one, where it would cost work for every element.
override UPS_MAY_HAVE_INITIAL: bool = true;
// The words in a value that is selected or compared.
override UPS_KEPT_WORDS: u32 = 0u;

@group(0) @binding(0) var<uniform> ups_params: UpsParams;
@group(0) @binding(2) var<storage, read> ups_input: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_output: array<u32>;

// A kernel that may hold a caller's operator makes no zeroed array in a loop or by `T()`: naga's HLSL
// would define that twice if the caller had an array like it.
alias UpsValue = array<u32, UPS_VALUE_WORDS>;

fn ups_input_word(word: u32) -> u32 {
    if UPS_IN_PLACE {
        return ups_output[ups_params.output_at + word];
    }
    return ups_input[ups_params.input_at + word];
}

// What precedes the first element of the input, and of each segment.
fn ups_initial() -> UpsItem {
    var item = ups_identity();
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        item[word] = select(item[word], ups_params.initial[word / 4u][word % 4u], UPS_MAY_HAVE_INITIAL && ups_params.has_initial != 0u);
    }
    return item;
}
