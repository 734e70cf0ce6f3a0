//! The builder.

use upsweep_kernels::internal::shaders::collectives as templates;
use upsweep_kernels::internal::{Composed, Profile, profile_of};
use upsweep_kernels::{Context, Error};

use crate::Operator;
use crate::arguments::request;
use crate::request::Request;

/// The collectives of one shader. Each method adds one, whose WGSL functions start with its `prefix`:
/// below, `P` stands for that and `N` for `items`. The [crate's page](crate) has the rules that they
/// share. Wrong arguments are reported by [`shader`](Self::shader).
#[derive(Clone, Debug)]
#[must_use]
pub struct Collectives {
    pub(crate) profile: Profile,
    pub(crate) threads: u32,
    pub(crate) requests: Vec<Request>,
    /// Whether later sorts take floats in the total order.
    pub(crate) has_total_order: bool,
    /// The first wrong argument.
    pub(crate) fault: Option<Error>,
}

impl Collectives {
    /// None yet, for workgroups of `threads`, a multiple of 16, on a `&wgpu::Device` or a [`Context`].
    pub fn new(context: impl Into<Context>, threads: u32) -> Self {
        Self::of(profile_of(&context.into()), threads)
    }

    pub(crate) fn of(profile: &Profile, threads: u32) -> Self {
        let limits = &profile.limits;
        let most =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        let reason = || format!("it is {threads}: make it a multiple of 16");
        Self {
            profile: profile.clone(),
            threads,
            requests: Vec::new(),
            has_total_order: false,
            fault: None,
        }
        .within("threads", threads, 16..=most)
        .unless(threads.is_multiple_of(16), "threads", reason)
    }

    /// Loads a tile. `element` is an expression of `index`, such as `input[index]`.
    ///
    /// | Function | Barriers | Workgroup memory |
    /// |---|---|---|
    /// | `P_striped(first: u32, len: u32, filler: T) -> array<T, N>` | none | none |
    /// | `P_blocked`, likewise | two | the tile |
    ///
    /// The tile is the `len` elements from index `first` on, as far as it has room, and then `filler`.
    /// No other element is read. Both functions read memory striped.
    ///
    /// ```
    /// # let gpu = upsweep_testkit::tuned();
    /// # let context = &gpu.context;
    /// # use upsweep_workgroup::*;
    /// let shader = Collectives::new(context, 64).load("input", "u32", 2, "data[index]").shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         let own = input_blocked(128, 3, 99);
    ///         data[ups_thread] = own[0] + own[1];
    ///     }")?;
    /// # let run = |data: Vec<u32>| gpu.run_workgroup(&shader, &data);
    /// let data = run((0..131).collect());
    /// assert_eq!(data[..3], [128 + 129, 130 + 99, 99 + 99]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn load(self, prefix: &str, ty: &str, items: u32, element: &str) -> Self {
        let glue = vec![("read(index: u32, ups_i: u32) -> T", format!("return {element}"))];
        self.add(
            Request { glue, ..request(templates::LOAD, prefix, &["striped", "blocked"], &[ty]) },
            items,
        )
    }

    /// Stores a tile. `statement` is of `index` and `value`, such as `output[index] = value`.
    ///
    /// | Function | Barriers | Workgroup memory |
    /// |---|---|---|
    /// | `P_striped(first: u32, len: u32, items: array<T, N>)` | none | none |
    /// | `P_blocked`, likewise | two | the tile |
    ///
    /// The tile's first `len` elements go to the indices from `first` on. Both functions write memory
    /// striped.
    ///
    /// ```
    /// # let gpu = upsweep_testkit::tuned();
    /// # let context = &gpu.context;
    /// # use upsweep_workgroup::*;
    /// let shader = Collectives::new(context, 64).store("output", "u32", 2, "data[index] = value").shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         output_blocked(1, 3, array(ups_thread, 50));
    ///     }")?;
    /// # let run = |data: Vec<u32>| gpu.run_workgroup(&shader, &data);
    /// let data = run(vec![7; 5]);
    /// assert_eq!(data, [7, 0, 50, 1, 7]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn store(self, prefix: &str, ty: &str, items: u32, statement: &str) -> Self {
        let glue = vec![("write(index: u32, value: T, ups_i: u32)", statement.into())];
        self.add(
            Request { glue, ..request(templates::STORE, prefix, &["striped", "blocked"], &[ty]) },
            items,
        )
    }

    /// `P_total(items: array<T, N>) -> T` combines a tile, and gives every thread the result.
    ///
    /// The tile is blocked, or in any arrangement if the operator commutes. It has up to three barriers.
    /// Its workgroup memory is 17 values for every 16 threads or, with subgroups, one for each of those.
    ///
    /// ```
    /// # let gpu = upsweep_testkit::tuned();
    /// # let context = &gpu.context;
    /// # use upsweep_workgroup::*;
    /// let shader = Collectives::new(context, 64).reduce("high", Operator::new("u32", "0", "max(a, b)"), 1).shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         data[ups_thread] = high_total(array(data[ups_thread]));
    ///     }")?;
    /// # let run = |data: Vec<u32>| gpu.run_workgroup(&shader, &data);
    /// let data = run((0..64).collect());
    /// assert_eq!(data, [63; 64]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn reduce(self, prefix: &str, operator: Operator, items: u32) -> Self {
        self.combining(request(templates::REDUCE, prefix, &["total"], &[]), operator, items)
    }

    /// `P_exclusive(items: array<T, N>, initial: T)` and `P_inclusive` scan a blocked tile.
    ///
    /// `initial` precedes the tile, and is the same in every thread. They return a struct whose `items`
    /// are this thread's results, and whose `total` is `initial` combined with the whole tile: the next
    /// tile's `initial`. Barriers and workgroup memory are those of [`reduce`](Self::reduce).
    ///
    /// ```
    /// # let gpu = upsweep_testkit::tuned();
    /// # let context = &gpu.context;
    /// # use upsweep_workgroup::*;
    /// let shader = Collectives::new(context, 64).scan("sums", Operator::sum("u32"), 2).shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         let sums = sums_exclusive(array(1, 10), 5);
    ///         data[ups_thread] = select(sums.items[1], sums.total, ups_thread == 2);
    ///     }")?;
    /// # let run = |data: Vec<u32>| gpu.run_workgroup(&shader, &data);
    /// let data = run(vec![0; 64]);
    /// assert_eq!(data[..3], [5 + 1, 5 + 12, 5 + 64 * 11]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn scan(self, prefix: &str, operator: Operator, items: u32) -> Self {
        self.combining(
            request(templates::SCAN, prefix, &["exclusive", "inclusive"], &[]),
            operator,
            items,
        )
    }

    /// `P_ranks(digits: array<u32, N>) -> array<u32, N>` is a pass of a radix sort. It gives each digit
    /// of a blocked tile its position in the stable order of their low `bits` bits, from 1 to 8.
    ///
    /// It has about ten barriers and, without subgroups, two more for each item. Its workgroup memory is
    /// at most 1.1 KiB, and the larger of a word for each digit and 2^`bits` words for every 16 threads.
    /// So on default limits, 8 bits take up to 240 threads.
    ///
    /// ```
    /// # let gpu = upsweep_testkit::tuned();
    /// # let context = &gpu.context;
    /// # use upsweep_workgroup::*;
    /// let shader = Collectives::new(context, 64).rank("parity", 1, 1).shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         let own = data[ups_thread];
    ///         let rank = parity_ranks(array(own))[0];
    ///         storageBarrier();
    ///         data[rank] = own;
    ///     }")?;
    /// # let run = |data: Vec<u32>| gpu.run_workgroup(&shader, &data);
    /// let data = run((0..64).collect());
    /// assert_eq!(data[30..34], [60, 62, 1, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn rank(self, prefix: &str, bits: u32, items: u32) -> Self {
        let given = vec![("BITS", format!("{bits}u"))];
        let request = Request { given, ..request(templates::RANK, prefix, &["ranks"], &[]) };
        self.within("bits", bits, 1..=8).add(request, items)
    }

    /// `P_ascending(keys: array<K, N>, len: u32) -> array<K, N>` and `P_descending` sort the first `len`
    /// keys of a blocked tile. The result is blocked too, and the other keys stay where they are.
    ///
    /// `key` is `u32`, `i32` or `f32`, and floats order as numbers: -0 equals +0, and every NaN is the
    /// largest. `len` is the same in every thread. It has two barriers for each doubling of the tile's size,
    /// and two more. Its workgroup memory is a word for each key.
    ///
    /// ```
    /// # let gpu = upsweep_testkit::tuned();
    /// # let context = &gpu.context;
    /// # use upsweep_workgroup::*;
    /// let shader = Collectives::new(context, 64).sort("order", "f32", 1).shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<f32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         data[ups_thread] = order_descending(array(data[ups_thread]), 3)[0];
    ///     }")?;
    /// # let run = |data: Vec<f32>| gpu.run_workgroup(&shader, &data);
    /// let data = run([0.5, -2.0, 7.0, 9.0].repeat(16));
    /// assert_eq!(data[..4], [7.0, 0.5, -2.0, 9.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn sort(self, prefix: &str, key: &str, items: u32) -> Self {
        self.sorting(request(templates::SORT, prefix, &["ascending", "descending"], &[key]), items)
    }

    /// Has the sorts that are added after this order floats as [`f32::total_cmp`] does.
    pub fn total_order(self) -> Self {
        Self { has_total_order: true, ..self }
    }

    /// As [`sort`](Self::sort), but `P_ascending(keys: array<K, N>, values: array<V, N>, len: u32)` and
    /// `P_descending` return a struct of `keys` and `values`. Equal keys keep their order.
    ///
    /// Each word of a value takes two more barriers, and no more workgroup memory.
    ///
    /// ```
    /// # let gpu = upsweep_testkit::tuned();
    /// # let context = &gpu.context;
    /// # use upsweep_workgroup::*;
    /// let shader = Collectives::new(context, 64).sort_pairs("order", "u32", "u32", 1).shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         let sorted = order_ascending(array(data[ups_thread]), array(ups_thread), 64);
    ///         data[ups_thread] = sorted.values[0];
    ///     }")?;
    /// # let run = |data: Vec<u32>| gpu.run_workgroup(&shader, &data);
    /// let data = run([9, 4].repeat(32));
    /// assert_eq!(data[30..34], [61, 63, 0, 2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn sort_pairs(self, prefix: &str, key: &str, value: &str, items: u32) -> Self {
        self.sorting(
            request(templates::SORT_PAIRS, prefix, &["ascending", "descending"], &[key, value]),
            items,
        )
    }

    /// Counts values below `bins`, over any number of tiles in any arrangement.
    ///
    /// | Function | Does | Barriers |
    /// |---|---|---|
    /// | `P_clear()` | Starts from zero. | two |
    /// | `P_add(values: array<u32, N>)` | Counts a tile, but for the values of `bins` or more. | two |
    /// | `P_count(bin: u32) -> u32` | Reads a count, in any thread. | none |
    ///
    /// Its workgroup memory is a word for each bin.
    ///
    /// ```
    /// # let gpu = upsweep_testkit::tuned();
    /// # let context = &gpu.context;
    /// # use upsweep_workgroup::*;
    /// let shader = Collectives::new(context, 64).histogram("seen", 3, 1).shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         seen_clear();
    ///         seen_add(array(data[ups_thread]));
    ///         data[ups_thread] = seen_count(ups_thread);
    ///     }")?;
    /// # let run = |data: Vec<u32>| gpu.run_workgroup(&shader, &data);
    /// let data = run([2, 0, 2, 3].repeat(16));
    /// assert_eq!(data[..4], [16, 0, 32, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn histogram(self, prefix: &str, bins: u32, items: u32) -> Self {
        let (given, functions) = (vec![("BINS", format!("{bins}u"))], &["clear", "add", "count"]);
        let request = Request { given, ..request(templates::HISTOGRAM, prefix, functions, &[]) };
        let most = self.profile.limits.max_compute_workgroup_storage_size / 4;
        self.within("bins", bins, 1..=most).add(request, items)
    }

    /// The WGSL of `kernel` together with the collectives. It may have any number of entry points.
    ///
    /// # Errors
    /// - [`Error::Shader`] if it does not compile, with the line in the `kernel` or in an `expression`.
    /// - [`Error::InvalidArgument`] for a wrong argument of an earlier call, and for an entry point that
    ///   has another workgroup size or does not call `ups_enter`, or that also takes a built-in that
    ///   numbers its threads.
    /// - [`Error::Limit`] if an entry point needs more workgroup memory than the device has.
    pub fn shader(&self, kernel: &str) -> Result<String, Error> {
        self.internal_composed(kernel).map(|composed| composed.source)
    }

    #[doc(hidden)]
    pub fn internal_composed(&self, kernel: &str) -> Result<Composed, Error> {
        self.fault.clone().map_or(Ok(()), Err)?;
        let variant = self.variant(kernel, "")?;
        self.check(&variant)?;
        variant.compose_by(self.profile.reader, self.profile.is_web())
    }
}
