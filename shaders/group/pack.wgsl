// Writes one column into *packed keys*. A row's packed key is a long unsigned integer with a *field* for each column:
// the ordinal of its value and, above that, a bit that is set for a null. So two rows' packed keys compare as their
// columns do, with nulls last, and no later kernel needs to know the columns' types.
//
// The columns are written from the lowest field up, by a dispatch each. A field that starts inside a word adds its bits
// to that word, and every other word is overwritten.
//
// Parameters:
// - `first_word`, `words`: the words of the key that hold a part of this field.
// - `first_bit`: the bit of the field at which the first of those words starts, as an `i32`.
// - `word_stride`: the distance in `ups_packed` between the words of a key. Each word has an array of its own.
// - `null_ordinal`: what a null has in place of an ordinal.

#import core/ordinal
#import group/column
#import group/stream

@group(0) @binding(2) var<storage, read_write> ups_packed: array<u32>;

const_assert UPS_ITEMS <= 4u;

// Returns the 32 bits of a field from `bit` up. The field has zeros below bit 0, and above its null bit.
fn ups_field_bits(ordinal: vec2u, is_null: bool, bit: i32) -> u32 {
    let of_ordinal = select(ups_shr64(ordinal, u32(bit)).x, ordinal.x << (u32(-bit) % 32u), bit < 0);
    let null_bit = u32(i32(UPS_BITS) - bit);
    return of_ordinal | select(0u, 1u << (null_bit % 32u), is_null & (null_bit < 32u));
}

@compute @workgroup_size(UPS_THREADS)
fn ups_pack_column(ids: UpsStreamIds) {
    let count = ups_count();
    var ordinals: array<vec2u, UPS_ITEMS>;
    var are_null: array<bool, UPS_ITEMS>;
    for (var first = ups_stream_start(ids); first < count; first += ups_stream_step()) {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let row = min(first + i * UPS_THREADS, count - 1u);
            are_null[i] = !ups_column_is_valid(row);
            ordinals[i] = select(ups_ordinal(ups_column_value(row)), vec2(ups_params.null_ordinal, 0u), are_null[i]);
        }
        for (var word = 0u; word < ups_params.words; word++) {
            let bit = bitcast<i32>(ups_params.first_bit + 32u * word);
            let start = ups_params.packed_at + (ups_params.first_word + word) * ups_params.word_stride;
            var bits: vec4u;
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                bits[i] = ups_field_bits(ordinals[i], are_null[i], bit);
            }
            if bit < 0 {
                for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                    bits[i] |= ups_packed[start + min(first + i * UPS_THREADS, count - 1u)];
                }
            }
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                if first + i * UPS_THREADS < count {
                    ups_packed[start + first + i * UPS_THREADS] = bits[i];
                }
            }
        }
    }
}
