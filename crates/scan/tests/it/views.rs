//! Maps and predicates that read views and several columns, and the functions on 64-bit numbers in an operator.

use upsweep_kernels::internal::dispatch_count;
use upsweep_scan::{Array, Compactor, F16, Mapped, Op, Scanner, Slice, View};
use upsweep_testkit::{
    Gpu, Guarded, assert_same, both_paths, portable, prefixes, random_words, run_on_garbage,
};

/// The number of bits before the first element of a table's bitmap.
const SKIPPED: usize = 43;

/// Three columns of random data, in four arrays: the second word of some pairs through indices, signed bytes, and a
/// bitmap.
struct Table {
    pairs: Guarded<[u32; 2]>,
    indices: Guarded<u32>,
    bytes: Guarded<i8>,
    bitmap: Guarded<u32>,
    rows: Vec<(u32, i8, bool)>,
}

type Row = (u32, i8, bool);

impl Table {
    fn new(gpu: &Gpu, len: usize) -> Self {
        let pairs: Vec<[u32; 2]> = bytemuck::pod_collect_to_vec(&random_words(1, 200));
        let indices = Vec::from_iter(random_words(2, len).iter().map(|it| it % 110));
        let bytes = Vec::from_iter(random_words(3, len).iter().map(|&it| it as i8));
        let bitmap = random_words(4, (SKIPPED + len).div_ceil(32));
        let row = |at: usize| {
            let is_valid = bitmap[(SKIPPED + at) / 32] >> ((SKIPPED + at) % 32) & 1 == 1;
            (pairs.get(indices[at] as usize).map_or(0, |it| it[1]), bytes[at], is_valid)
        };
        Self {
            rows: (0..len).map(row).collect(),
            pairs: gpu.guarded(&pairs),
            indices: gpu.guarded(&indices),
            bytes: gpu.guarded(&bytes),
            bitmap: gpu.guarded(&bitmap),
        }
    }

    fn columns(&self) -> (View<'_, u32>, Slice<'_>, View<'_, bool>) {
        let words = self.pairs.slice().field(8, 4).through(self.indices.slice());
        (words, self.bytes.slice(), self.bitmap.slice_of(self.rows.len()).bits(SKIPPED))
    }

    /// Returns what [`summer`] maps each row to, with [`SALT`] as its parameter.
    fn terms(&self) -> Vec<u32> {
        let term = |(&(word, byte, is_valid), index): (&Row, u32)| match is_valid {
            true => word.wrapping_mul(byte as u32),
            false => index ^ SALT,
        };
        self.rows.iter().zip(0..).map(term).collect()
    }
}

const SALT: u32 = 0x5a17;

fn summer(gpu: &Gpu) -> Mapped<Row, u32> {
    let wgsl = "fn map(word: u32, byte: i32, is_valid: bool, index: u32, salt: u32) -> u32 {
        return select(index ^ salt, word * bitcast<u32>(byte), is_valid);
    }";
    Scanner::<u32>::new(&gpu.context, Op::Sum).unwrap().map_columns(wgsl).unwrap()
}

fn sum(terms: &[u32]) -> u32 {
    terms.iter().copied().fold(0, u32::wrapping_add)
}

/// The four arrays, the parameter and the reduction's own three take all of the default eight bindings. The scan needs
/// one more, and so goes through scratch unless the device has that.
#[test]
fn a_map_reads_views_in_the_kernel_or_through_scratch() {
    const LEN: usize = 30_011;
    let roomy = &portable().with_limits(|limits| limits.max_storage_buffers_per_shader_stage = 9);
    for gpu in both_paths().into_iter().chain([roomy]) {
        let (table, summer) = (Table::new(gpu, LEN), summer(gpu));
        let (terms, salt) = (table.terms(), gpu.guarded(&[SALT]));
        for live in [LEN, LEN / 3, 0] {
            let count = gpu.guarded(&[live as u32]);
            let [output, total] = [LEN, 1].map(|len| gpu.guarded(&vec![7u32; len]));
            let reduce = summer.reduce(table.columns(), total.slice());
            let reduce = reduce.parameters(salt.slice()).count(count.count());
            assert!(reduce.scratch_size().unwrap() < LEN as u64, "the reduction is not fused");
            run_on_garbage!(gpu, reduce).unwrap();
            assert_eq!(total.read(), [sum(&terms[..live])], "{live} on {gpu}");

            total.write(&[7]);
            let scan =
                summer.inclusive(table.columns()).output(output.slice()).total(total.slice());
            let scan = scan.parameters(salt.slice()).count(count.count());
            let is_fused = gpu.profile().limits.max_storage_buffers_per_shader_stage > 8;
            assert_eq!(scan.scratch_size().unwrap() < LEN as u64, is_fused);
            run_on_garbage!(gpu, scan).unwrap();
            let mut sums = prefixes(&terms[..live], 0, u32::wrapping_add).split_off(1);
            sums.resize(LEN, 7);
            assert_same(&output.read(), &sums, format!("{live} on {gpu}"));
            assert_eq!(total.read(), [sum(&terms[..live])]);
        }
    }
}

/// The rows are of an odd length, so most windows start inside a word of the bytes and of the bitmap.
#[test]
fn views_larger_than_a_binding_are_reduced_by_rows() {
    const ROW: usize = 37;
    let gpu = &portable().with_limits(|limits| {
        limits.max_storage_buffers_per_shader_stage = 11;
        limits.max_storage_buffer_binding_size = 8192;
    });
    let (table, salt) = (Table::new(gpu, 300 * ROW), gpu.guarded(&[SALT]));
    let (summer, totals) = (summer(gpu), gpu.guarded(&[7u32; 300]));
    let plan = summer
        .reduce(table.columns(), totals.slice())
        .rows(ROW)
        .parameters(salt.slice())
        .plan()
        .unwrap();
    assert!(dispatch_count(&plan) > 4);
    gpu.run(&plan);
    assert_same(&totals.read(), &Vec::from_iter(table.terms().chunks(ROW).map(sum)), "totals");
}

/// These kernels have the most bindings of their own, which leaves just one for a map with parameters.
#[test]
fn one_view_fits_beside_any_kind_of_segments() {
    let gpu = portable();
    let wgsl = "fn map(x: f32, index: u32, scale: f32) -> u32 { return u32(x * scale); }";
    let summer = Scanner::<u32>::new(&gpu.context, Op::Sum).unwrap().map::<F16>(wgsl).unwrap();
    // The second field holds 1, 2, 4 and 8.
    let records =
        gpu.guarded(&[0x3c00u16, 0x4000, 0x4400, 0x4800].map(|half| [0xffff, half, 0xffff]));
    let (field, scale, count) =
        (records.slice().field(6, 2), gpu.guarded(&[3f32]), gpu.guarded(&[4u32]));
    let (offsets, output) = (gpu.guarded(&[0u32, 1, 4]), gpu.guarded(&[7u32; 4]));
    let scan = summer.inclusive(field).output(output.slice()).segments(offsets.slice());
    run_on_garbage!(gpu, scan.parameters(scale.slice()).count(count.count())).unwrap();
    assert_eq!(output.read(), [3, 6, 18, 42]);

    let (keys, unique, runs) =
        (gpu.guarded(&[5u32, 5, 5, 9]), gpu.guarded(&[7u32; 4]), gpu.guarded(&[7u32]));
    let reduce = summer.reduce(field, output.slice()).by_key::<u32>(
        keys.slice(),
        unique.slice(),
        runs.slice(),
    );
    run_on_garbage!(gpu, reduce.parameters(scale.slice()).count(count.count())).unwrap();
    assert_eq!((output.read(), runs.read()), (vec![21, 24, 18, 42], vec![2]));
}

/// A log-sum-exp keeps more words inside a kernel than its map returns, and scratch must hold only the latter.
#[test]
fn a_map_of_many_columns_feeds_a_log_sum_exp() {
    let gpu = portable();
    let wgsl = "fn map(a: f32, b: f32, c: f32) -> f32 { return a + b * c; }";
    let scanner = Scanner::<f32>::new(&gpu.context, Op::LogSumExp).unwrap();
    let mapped = scanner.map_columns::<(f32, f32, f32)>(wgsl).unwrap();
    let [a, b, c, totals] =
        [[1f32, 2.0], [3.0, 4.0], [5.0, 6.0], [7.0; 2]].map(|it| gpu.guarded(&it));
    let reduce = mapped.reduce((a.slice(), b.slice(), c.slice()), totals.slice()).rows(1);
    assert!(reduce.scratch_size().unwrap() > 0, "the values do not go through scratch");
    run_on_garbage!(gpu, reduce).unwrap();
    assert_eq!(totals.read(), [16.0, 26.0]);
}

const PREDICATE: &str =
    "fn predicate(word: u32, byte: i32, is_valid: bool, index: u32, salt: u32) -> bool {
    return is_valid && (byte < 0) == ((word ^ index ^ salt) % 2u == 0u);
}";

#[test]
fn a_predicate_of_views_lists_indices_and_selects_another_column() {
    const LEN: usize = 20_003;
    for gpu in both_paths() {
        let filter = Compactor::<Row>::with_predicate(&gpu.context, PREDICATE).unwrap();
        let compactor = Compactor::<u32>::new(&gpu.context).unwrap();
        let (table, salt, values) =
            (Table::new(gpu, LEN), gpu.guarded(&[SALT]), random_words(5, LEN));
        let source = gpu.guarded(&values);
        for live in [LEN, 1001, 0] {
            let holds = |&index: &u32| {
                let (word, byte, is_valid) = table.rows[index as usize];
                is_valid && (byte < 0) == (word ^ index ^ SALT).is_multiple_of(2)
            };
            let (chosen, others): (Vec<_>, Vec<_>) = (0..live as u32).partition(holds);
            let count = gpu.guarded(&[live as u32]);
            let check = |compaction: &dyn Fn(Slice<'_>, Slice<'_>), mut expected: Vec<u32>| {
                let [output, kept] = [LEN, 1].map(|len| gpu.guarded(&vec![7u32; len]));
                compaction(output.slice(), kept.slice());
                expected.resize(LEN, 7);
                assert_same(&output.read(), &expected, format!("{live} on {gpu}"));
                assert_eq!(kept.read(), [chosen.len() as u32]);
            };
            let run = |compaction: upsweep_scan::Compaction<'_>| {
                run_on_garbage!(gpu, compaction.parameters(salt.slice()).count(count.count()))
                    .unwrap();
            };
            let at =
                |indices: &[u32]| Vec::from_iter(indices.iter().map(|&it| values[it as usize]));
            let flags = || filter.flags(table.columns());
            check(
                &|output, kept| run(filter.indices(table.columns(), output, kept)),
                chosen.clone(),
            );
            check(
                &|output, kept| run(compactor.select(source.slice(), flags(), output, kept)),
                at(&chosen),
            );
            let both_sides = [at(&chosen), at(&others)].concat();
            check(
                &|output, kept| run(compactor.partition(source.slice(), flags(), output, kept)),
                both_sides,
            );
        }
    }
}

#[test]
fn a_view_of_an_array_brings_its_count() {
    let gpu = portable();
    let records = Array::<[u32; 2]>::with_capacity(&gpu.context, 4).unwrap();
    records.write(&gpu.queue, &[[0, 9]; 4]).unwrap();
    records.write(&gpu.queue, &[[0, 1], [0, 20], [0, 3]]).unwrap();
    let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum).unwrap();
    let doubler = scanner.map::<u32>("fn map(x: u32) -> u32 { return 2u * x; }").unwrap();
    let result = gpu.guarded(&[7u32]);
    gpu.run(&doubler.reduce(records.field(4), result.slice()).plan().unwrap());
    assert_eq!(result.read(), [48]);

    let small = Compactor::<u32>::with_predicate(
        &gpu.context,
        "fn predicate(x: u32) -> bool { return x < 10u; }",
    );
    let indices = gpu.guarded(&[7u32; 4]);
    gpu.run(
        &small.unwrap().indices(records.field(4), indices.slice(), result.slice()).plan().unwrap(),
    );
    assert_eq!((indices.read(), result.read()), (vec![0, 2, 7, 7], vec![2]));
}

#[test]
fn columns_that_do_not_suit_the_operation_are_refused() {
    let gpu = portable();
    let [a, b, c, salt] = [8, 8, 8, 1].map(Slice::placeholder);
    let (summer, filter) =
        (summer(gpu), Compactor::<Row>::with_predicate(&gpu.context, PREDICATE).unwrap());
    let output = Slice::placeholder(8);
    let errors = [
        (
            summer.inclusive((a, b, c)).parameters(salt).scratch_size(),
            "`output`: the map's results cannot",
        ),
        (
            summer.inclusive((a, b, c)).output(a).parameters(salt).scratch_size(),
            "`input.0` and `output` overlap",
        ),
        (
            summer.reduce(a, output).scratch_size(),
            "`input`: the function has 3 such columns, not 1",
        ),
        (
            summer.reduce((a, b, c), output).scratch_size(),
            "`parameters`: the function has an argument",
        ),
        (
            filter.select(a, output, salt).scratch_size(),
            "`values`: the predicate's columns cannot be moved",
        ),
        (filter.indices((a, b, c), output, salt).byte_flags().scratch_size(), "`byte_flags`: "),
    ];
    for (result, start) in errors {
        let error = result.unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}

/// The operator and the map each carry the functions, and share a kernel with each other or with the scan's own `f64`.
#[test]
fn an_operator_and_a_map_may_both_use_64_bit_numbers() {
    let gpu = portable();
    let lowest = "fn identity() -> vec2u { return vec2u(0xffffffffu, 0x7fffffffu); }
        fn combine(a: vec2u, b: vec2u) -> vec2u { return select(a, b, i64_less(b, a)); }";
    let cube = "fn map(x: i32) -> vec2u { let wide = i64_from_i32(x); return i64_mul(wide, i64_mul(wide, wide)); }";
    let cubes =
        Scanner::<i64>::with_operator(&gpu.context, lowest).unwrap().map::<i16>(cube).unwrap();
    let (input, result) = (gpu.guarded(&[5i16, -30_000, 31_000]), gpu.guarded(&[7i64]));
    gpu.run(&cubes.reduce(input.slice(), result.slice()).plan().unwrap());
    assert_eq!(result.read(), [-27_000_000_000_000]);

    let widen = "fn map(x: i32) -> vec2u { return f64_from_i32(x); }";
    let summer = Scanner::<f64>::new(&gpu.context, Op::Sum).unwrap().map::<i16>(widen).unwrap();
    let result = gpu.guarded(&[7f64]);
    gpu.run(&summer.reduce(input.slice(), result.slice()).plan().unwrap());
    assert_eq!(result.read(), [1005.0]);
}
