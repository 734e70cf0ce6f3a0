// What a scan or a reduction combines, and how. There are two levels:
//
//   A value is what the caller's operator works on: a number or a struct, held as an array of words.
//   An item is what the kernels combine: a value, and for segments or keys a word or two of bookkeeping.
//
// The file defines `ups_value_identity` and `ups_value_combine` for each operator, then `ups_combine` for each kind of
// item, and then `ups_identity`, `ups_initial` and a few helpers. In `combine(a, b)`, `a` always comes earlier in the
// scan, so operators need not commute.

// The numbers of words in a value and in an item.
#needs UPS_VALUE_WORDS, UPS_ITEM_WORDS

#choice scan_operator: number32, number64, log_sum32, log_sum64, user, highest_score, run_ends, saturating_sum
#choice scan_item: plain, segmented, keyed

// Whether the scan runs from the last element to the first.
override UPS_REVERSE: bool;
// False only for a segmented scan without an initial value, where testing for one would cost work on every element.
override UPS_MAY_HAVE_INITIAL: bool;
// Whether this is a float sum whose identity is -0, and that has no initial value. Unlike +0, -0 changes no term, so
// a sum of nothing but -0 stays -0.
override UPS_STARTS_NEGATIVE: bool;
// Whether this is an exclusive, segmented float sum without an initial value. Each of its segments starts from +0.
override UPS_STARTS_POSITIVE: bool;

// A kernel that may hold a caller's operator must not make a zeroed array inside a loop, or by calling `UpsValue()`.
// naga's HLSL would define the function for that twice if the caller's code had an array of the same type.
alias UpsValue = array<u32, UPS_VALUE_WORDS>;

// ---- Operators on values ----

#if scan_operator == number32 || scan_operator == number64
// The built-in operators. UPS_OPERATOR is Rust's `Op`, whose fourth case is the maximum.
override UPS_OPERATOR: u32;
const UPS_SUM = 0u;
const UPS_PRODUCT = 1u;
const UPS_MIN = 2u;

// The type of the number. A float is signed too.
override UPS_IS_SIGNED: bool;
override UPS_IS_FLOAT: bool;

fn ups_value_identity() -> UpsValue {
    if UPS_OPERATOR == UPS_SUM {
        return ups_zero_number();
    }
    if UPS_OPERATOR == UPS_PRODUCT {
        return ups_one_number();
    }
    return ups_extreme_number(UPS_OPERATOR == UPS_MIN);
}

// This is not a `switch`, because FXC refuses a function that ends in one whose arms all return.
fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {
    if UPS_OPERATOR == UPS_SUM {
        return ups_sum_of(a, b);
    }
    if UPS_OPERATOR == UPS_PRODUCT {
        return ups_product_of(a, b);
    }
    return ups_extreme_of(a, b, UPS_OPERATOR == UPS_MIN);
}

#if scan_operator == number32
// Arithmetic on the bits of a u32, an i32 or an f32. It does not branch on the data, which FXC is slow to compile.

// Nonzero if the device's shader compiler may use fast math.
#needs UPS_HAS_FAST_MATH
#import core/float_order

const UPS_SIGN_BIT = 0x80000000u;
const UPS_F32_INFINITY = 0x7f800000u;

// Returns the bits of `number`, after an XOR with a zero that the compiler cannot see. Fast math could otherwise
// regroup or drop float operations, and do so differently in two copies of the same code.
fn ups_pinned_value(number: f32) -> UpsValue {
    return UpsValue(bitcast<u32>(number) ^ select(0u, ups_params.zero, UPS_HAS_FAST_MATH != 0u));
}

fn ups_zero_number() -> UpsValue {
    return UpsValue(select(0u, ups_params.zero_sign, UPS_IS_FLOAT));
}

fn ups_one_number() -> UpsValue {
    if UPS_IS_FLOAT {
        return ups_pinned_value(1.0);
    }
    return UpsValue(1u);
}

// Returns the type's highest or lowest number, which for a float is an infinity.
fn ups_extreme_number(highest: bool) -> UpsValue {
    if UPS_IS_FLOAT {
        return UpsValue(select(UPS_F32_INFINITY | UPS_SIGN_BIT, UPS_F32_INFINITY, highest));
    }
    return UpsValue(select(0u, ~0u, highest) ^ select(0u, UPS_SIGN_BIT, UPS_IS_SIGNED));
}

fn ups_sum_of(a: UpsValue, b: UpsValue) -> UpsValue {
    if UPS_IS_FLOAT {
        return ups_pinned_value(bitcast<f32>(a[0]) + bitcast<f32>(b[0]));
    }
    return UpsValue(a[0] + b[0]);
}

fn ups_product_of(a: UpsValue, b: UpsValue) -> UpsValue {
    if UPS_IS_FLOAT {
        return ups_pinned_value(bitcast<f32>(a[0]) * bitcast<f32>(b[0]));
    }
    return UpsValue(a[0] * b[0]);
}

// Returns the minimum if `lower`, or else the maximum. A NaN wins both. Floats are compared as integers, because
// compilers drop NaN from `min` and may flush subnormals.
fn ups_extreme_of(a: UpsValue, b: UpsValue, lower: bool) -> UpsValue {
    if !UPS_IS_SIGNED {
        return UpsValue(select(max(a[0], b[0]), min(a[0], b[0]), lower));
    }
    let flips = vec2(ups_float_flip(a[0], UPS_IS_FLOAT), ups_float_flip(b[0], UPS_IS_FLOAT)) >> vec2(1u);
    let ordered = bitcast<vec2i>(vec2(a[0], b[0]) ^ flips);
    let is_nan = vec2(UPS_IS_FLOAT) & ((vec2(a[0], b[0]) & vec2(~UPS_SIGN_BIT)) > vec2(UPS_F32_INFINITY));
    return UpsValue(select(b[0], a[0], is_nan.x | (((ordered.x < ordered.y) == lower) & !is_nan.y)));
}

#else
// The same functions for a u64, an i64 or an f64, held as a low and a high word. The core layer emulates them.

// Whether sums and products use the device's own f64, which is an extension of naga's and not standard WGSL.
#choice wide_arithmetic: emulated, hardware_f64
#import core/arithmetic/*

fn ups_as_value(number: vec2u) -> UpsValue {
    return UpsValue(number.x, number.y);
}

fn ups_zero_number() -> UpsValue {
    return UpsValue(0u, select(0u, ups_params.zero_sign, UPS_IS_FLOAT));
}

fn ups_one_number() -> UpsValue {
    return ups_as_value(UPS_ONE);
}

fn ups_extreme_number(highest: bool) -> UpsValue {
    return ups_as_value(select(UPS_LEAST, UPS_GREATEST, highest));
}

#if wide_arithmetic == hardware_f64
fn ups_as_f64(value: UpsValue) -> f64 {
    return bitcast<f64>(u64(value[0]) | (u64(value[1]) << 32u));
}

fn ups_f64_as_value(number: f64) -> UpsValue {
    let bits = bitcast<u64>(number);
    return UpsValue(u32(bits), u32(bits >> 32u));
}

fn ups_sum_of(a: UpsValue, b: UpsValue) -> UpsValue {
    return ups_f64_as_value(ups_as_f64(a) + ups_as_f64(b));
}

fn ups_product_of(a: UpsValue, b: UpsValue) -> UpsValue {
    return ups_f64_as_value(ups_as_f64(a) * ups_as_f64(b));
}
#else
fn ups_sum_of(a: UpsValue, b: UpsValue) -> UpsValue {
    return ups_as_value(ups_add(vec2(a[0], a[1]), vec2(b[0], b[1])));
}

fn ups_product_of(a: UpsValue, b: UpsValue) -> UpsValue {
    return ups_as_value(ups_mul(vec2(a[0], a[1]), vec2(b[0], b[1])));
}
#endif

fn ups_extreme_of(a: UpsValue, b: UpsValue, lower: bool) -> UpsValue {
    return ups_as_value(ups_extreme(vec2(a[0], a[1]), vec2(b[0], b[1]), !lower));
}
#endif

#elif scan_operator == log_sum32
// Log-sum-exp. A value is a log-sum, which has more words than the number that it stands for. A number followed by
// zeros is its own log-sum, so loads need no conversion. Stores make a number of it with `ups_value_as_number`.

#import core/log_sum

fn ups_value_identity() -> UpsValue {
    return UpsValue(UPS_EMPTY_LOG_SUM.x, UPS_EMPTY_LOG_SUM.y);
}

fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {
    let sum = ups_add_log_sums(vec2(a[0], a[1]), vec2(b[0], b[1]));
    return UpsValue(sum.x, sum.y);
}

fn ups_value_as_number(value: UpsValue) -> UpsValue {
    return UpsValue(ups_log_sum_value(vec2(value[0], value[1])), 0u);
}

#elif scan_operator == log_sum64
// Log-sum-exp of f64, whose values are wider than its numbers in the same way.

#import scan/wide_log_sum

fn ups_as_log_sum(value: UpsValue) -> UpsWideLogSum {
    return UpsWideLogSum(vec2(value[0], value[1]), vec3(value[2], value[3], value[4]));
}

fn ups_value_identity() -> UpsValue {
    return UpsValue(UPS_LEAST.x, UPS_LEAST.y, 0u, 0u, 0u);
}

fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {
    let sum = ups_add_wide_log_sums(ups_as_log_sum(a), ups_as_log_sum(b));
    return UpsValue(sum.largest.x, sum.largest.y, sum.rest.x, sum.rest.y, sum.rest.z);
}

fn ups_value_as_number(value: UpsValue) -> UpsValue {
    let number = ups_wide_log_sum_value(ups_as_log_sum(value));
    return UpsValue(number.x, number.y, 0u, 0u, 0u);
}

#elif scan_operator == user
// The caller's `identity` and `combine`. Rust generates the conversions between the caller's type and words.

#needs ups_user_pack, ups_user_unpack

fn ups_value_identity() -> UpsValue {
    return ups_user_pack(identity());
}

fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {
    return ups_user_pack(combine(ups_user_unpack(a), ups_user_unpack(b)));
}

#elif scan_operator == highest_score
// For argmin, argmax and bounding boxes; see reduce/extremes.wgsl. A value is UPS_SCORES unsigned integers of
// UPS_SCORE_WORDS words each, lowest word first, and the operator takes the maximum of each.

#needs UPS_SCORES, UPS_SCORE_WORDS

// The type of the numbers that the scores are made from.
override UPS_IS_SIGNED: bool;
override UPS_IS_FLOAT: bool;

fn ups_value_identity() -> UpsValue {
    return UpsValue();
}

fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {
    var highest: UpsValue;
    for (var score = 0u; score < UPS_SCORES; score++) { // unroll
        var is_less = false;
        for (var word = 0u; word < UPS_SCORE_WORDS; word++) { // unroll
            let at = score * UPS_SCORE_WORDS + word;
            is_less = (a[at] < b[at]) | ((a[at] == b[at]) & is_less);
        }
        for (var word = 0u; word < UPS_SCORE_WORDS; word++) { // unroll
            let at = score * UPS_SCORE_WORDS + word;
            highest[at] = select(a[at], b[at], is_less);
        }
    }
    return highest;
}

#elif scan_operator == run_ends
// For run-length encoding. Word 0 counts the runs that have ended, and word 1 is the index at which the next starts.

fn ups_value_identity() -> UpsValue {
    return UpsValue();
}

fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {
    return UpsValue(a[0] + b[0], max(a[1], b[1]));
}

#elif scan_operator == saturating_sum
// For expansion: a sum of u32 that stops at the highest u32 instead of wrapping.

fn ups_value_identity() -> UpsValue {
    return UpsValue();
}

fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {
    return UpsValue(a[0] + min(b[0], ~a[0]));
}
#endif

// ---- The operator on items ----
//
// UPS_TOTAL_FROM is the word of an item at which the total that the caller gets starts.

#if scan_item == plain
// An item is just a value. It is an alias of the alias, because naga writes invalid SPIR-V where two separate
// aliases of one array type meet.
alias UpsItem = UpsValue;

const UPS_TOTAL_FROM = 0u;

fn ups_combine(a: UpsItem, b: UpsItem) -> UpsItem {
    return ups_value_combine(a, b);
}

#elif scan_item == segmented
// An item is a value and a head flag. The flag is all ones if a segment starts among the item's elements, and the
// value then covers only the elements from the last such start on. Otherwise the flag is zero.
alias UpsItem = array<u32, UPS_ITEM_WORDS>;

const UPS_HEAD = UPS_VALUE_WORDS;
const UPS_TOTAL_FROM = 0u;

fn ups_item(value: UpsValue, head: u32) -> UpsItem {
    var item = ups_bare_item(value);
    item[UPS_HEAD] = head;
    return item;
}

fn ups_combine(a: UpsItem, b: UpsItem) -> UpsItem {
    let joined = ups_value_combine(ups_value(a), ups_value(b));
    return ups_item(ups_select_value(joined, ups_value(b), b[UPS_HEAD]), a[UPS_HEAD] | b[UPS_HEAD]);
}

#elif scan_item == keyed
// For a reduction by key. An item is the value of the run that is still open after the item's elements, then the
// number of runs that have ended. For argmin and argmax, the index at which the open run starts follows.
alias UpsItem = array<u32, UPS_ITEM_WORDS>;

const UPS_ENDED = UPS_VALUE_WORDS;
const UPS_TOTAL_FROM = UPS_ENDED;
const UPS_HAS_OPEN_FROM = UPS_ITEM_WORDS > UPS_ENDED + 1u;

// Returns the index at which the open run starts, or zero if items do not track it.
fn ups_open_from(item: UpsItem) -> u32 {
    return select(0u, item[UPS_ITEM_WORDS - 1u], UPS_HAS_OPEN_FROM);
}

// Returns `item` with an open run that starts at `index`.
fn ups_opened_at(item: UpsItem, index: u32) -> UpsItem {
    var opened = item;
    if UPS_HAS_OPEN_FROM {
        opened[UPS_ITEM_WORDS - 1u] = index;
    }
    return opened;
}

fn ups_combine(a: UpsItem, b: UpsItem) -> UpsItem {
    let joined = ups_value_combine(ups_value(a), ups_value(b));
    var item = ups_bare_item(ups_select_value(joined, ups_value(b), select(0u, ~0u, b[UPS_ENDED] != 0u)));
    item[UPS_ENDED] = a[UPS_ENDED] + b[UPS_ENDED];
    return ups_opened_at(item, max(ups_open_from(a), ups_open_from(b)));
}
#endif

// ---- For every operator and kind of item ----

// Returns the item that has this value, and zero in any further words.
fn ups_bare_item(value: UpsValue) -> UpsItem {
    var item: UpsItem;
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        item[word] = value[word];
    }
    return item;
}

fn ups_value(item: UpsItem) -> UpsValue {
    var value: UpsValue;
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        value[word] = item[word];
    }
    return value;
}

fn ups_identity() -> UpsItem {
    return ups_bare_item(ups_value_identity());
}

// Returns what precedes the first element of the input and of each segment: the caller's initial value if there is
// one, or else the identity.
fn ups_initial() -> UpsItem {
    var item = ups_identity();
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        item[word] = select(
            item[word],
            ups_params.initial[word / 4u][word % 4u],
            UPS_MAY_HAVE_INITIAL && ups_params.has_initial != 0u,
        );
    }
    return item;
}

// Returns `chosen` if `mask` is all ones, and `otherwise` if it is zero. It avoids a branch, after which a driver
// could no longer be sure that a subgroup is converged.
fn ups_select_value(otherwise: UpsValue, chosen: UpsValue, mask: u32) -> UpsValue {
    var value: UpsValue;
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        value[word] = (otherwise[word] & ~mask) | (chosen[word] & mask);
    }
    return value;
}

// A float sum may start from -0, but the sum of no elements must be +0. This flips the sign in that case.
fn ups_positive_if_empty(start: UpsItem, is_empty: bool) -> UpsItem {
    var item = start;
    item[UPS_VALUE_WORDS - 1u] ^= select(0u, 1u << 31u, UPS_STARTS_NEGATIVE && is_empty);
    return item;
}
