//! The builder, with one method for each collective.
//!
//! Every example here ends with the same function, which is kept in `doctest_dispatch.txt`.

use upsweep_kernels::internal::shaders::collectives as templates;
use upsweep_kernels::internal::{Composed, Profile, profile_of};
use upsweep_kernels::{Context, Error};

use crate::Operator;
use crate::request::Request;

/// A builder that lists the collectives that a shader needs, and then joins them with your kernel.
///
/// Each method adds one collective, as a few WGSL functions whose names start with the `prefix` that you give.
/// `items` is the number of items in each thread. In the methods' documentation, `P` stands for the prefix, `N` for
/// `items` and `T` for the WGSL type. The [crate's documentation](crate) explains tiles, and the rules that all
/// collectives share.
///
/// A wrong argument is not reported at once, but by [`shader`](Self::shader).
#[derive(Clone, Debug)]
#[must_use]
pub struct Collectives {
    pub(crate) profile: Profile,
    pub(crate) threads: u32,
    pub(crate) requests: Vec<Request>,
    /// Whether the sorts that are added from here on use the total order of floats.
    pub(crate) has_total_order: bool,
    /// The error about the first wrong argument, which `shader` returns.
    pub(crate) first_error: Option<Error>,
}

impl Collectives {
    /// Starts an empty list of collectives, for workgroups of `threads` threads, which must be a multiple of 16.
    /// `context` is a `&wgpu::Device`, a [`Context`] or a [`&Gpu`](crate::Gpu).
    pub fn new(context: impl Into<Context>, threads: u32) -> Self {
        Self::for_profile(profile_of(&context.into()), threads)
    }

    /// Starts an empty list for the kind of device that `profile` describes, which need not be present.
    pub(crate) fn for_profile(profile: &Profile, threads: u32) -> Self {
        let limits = &profile.limits;
        let most =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        let reason = || format!("{threads} is not a multiple of 16: round it up or down");
        Self {
            profile: profile.clone(),
            threads,
            requests: Vec::new(),
            has_total_order: false,
            first_error: None,
        }
        .require_in("threads", threads, 16..=most)
        .require(threads.is_multiple_of(16), "threads", reason)
    }

    /// Adds functions that load a tile of the WGSL type `ty`. `element` is the WGSL expression that reads one
    /// element, in terms of a `u32` called `index`, such as `input[index]`.
    ///
    /// | Function | Barriers | Workgroup memory |
    /// |---|---|---|
    /// | `P_striped(first: u32, len: u32, filler: T) -> array<T, N>` | none | none |
    /// | `P_blocked`, with the same signature | two | the whole tile |
    ///
    /// The tile gets the `len` elements from index `first` on, or as many of them as fit, and `filler` in any
    /// positions that are left. No other element is read. Both functions read memory in the striped arrangement, so
    /// that the loads coalesce.
    ///
    /// ```
    /// use upsweep_workgroup::{Collectives, Error, Gpu, wgpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let collectives = Collectives::new(&gpu, 64).load("input", "u32", 2, "data[index]");
    /// let shader = collectives.shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         let own = input_blocked(128, 3, 99);
    ///         data[ups_thread] = own[0] + own[1];
    ///     }")?;
    /// let data = gpu.upload(&Vec::from_iter(0..131u32))?;
    /// dispatch(&gpu, &shader, data.buffer());
    /// // The tile is 128, 129, 130 and then fillers, and each thread has added its two items.
    /// assert_eq!(gpu.read_blocking(&data)?[..3], [128 + 129, 130 + 99, 99 + 99]);
    #[doc = include_str!("doctest_dispatch.txt")]
    /// # Ok::<(), Error>(())
    /// ```
    pub fn load(self, prefix: &str, ty: &str, items: u32, element: &str) -> Self {
        let wrappers = vec![("read(index: u32, ups_i: u32) -> T", format!("return {element}"))];
        self.add(
            Request {
                wrappers,
                ..Request::new(templates::LOAD, prefix, &["striped", "blocked"], &[ty])
            },
            items,
        )
    }

    /// Adds functions that store a tile of the WGSL type `ty`. `statement` is the WGSL that writes one element, in
    /// terms of a `u32` called `index` and an item called `value`, such as `output[index] = value`.
    ///
    /// | Function | Barriers | Workgroup memory |
    /// |---|---|---|
    /// | `P_striped(first: u32, len: u32, items: array<T, N>)` | none | none |
    /// | `P_blocked`, with the same signature | two | the whole tile |
    ///
    /// The tile's first `len` elements go to the indices from `first` on. Both functions write memory in the striped
    /// arrangement, so that the stores coalesce.
    ///
    /// ```
    /// use upsweep_workgroup::{Collectives, Error, Gpu, wgpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let collectives = Collectives::new(&gpu, 64).store("output", "u32", 2, "data[index] = value");
    /// let shader = collectives.shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         output_blocked(1, 3, array(ups_thread, 50));
    ///     }")?;
    /// let data = gpu.upload(&[7u32; 5])?;
    /// dispatch(&gpu, &shader, data.buffer());
    /// // Thread 0's two items and thread 1's first have gone to the indices 1, 2 and 3.
    /// assert_eq!(gpu.read_blocking(&data)?, [7, 0, 50, 1, 7]);
    #[doc = include_str!("doctest_dispatch.txt")]
    /// # Ok::<(), Error>(())
    /// ```
    pub fn store(self, prefix: &str, ty: &str, items: u32, statement: &str) -> Self {
        let wrappers = vec![("write(index: u32, value: T, ups_i: u32)", statement.into())];
        self.add(
            Request {
                wrappers,
                ..Request::new(templates::STORE, prefix, &["striped", "blocked"], &[ty])
            },
            items,
        )
    }

    /// Adds `P_total(items: array<T, N>) -> T`, which reduces a tile with `operator` and returns the result to every
    /// thread.
    ///
    /// The tile must be blocked, unless the operator commutes. A call has up to three barriers. It needs workgroup
    /// memory for 17 values of `T` for every 16 threads or, with subgroups, for one value for each subgroup.
    ///
    /// ```
    /// use upsweep_workgroup::{Collectives, Error, Gpu, Operator, wgpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let collectives = Collectives::new(&gpu, 64).reduce("high", Operator::new("u32", "0", "max(a, b)"), 1);
    /// let shader = collectives.shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         data[ups_thread] = high_total(array(data[ups_thread]));
    ///     }")?;
    /// let data = gpu.upload(&Vec::from_iter(0..64u32))?;
    /// dispatch(&gpu, &shader, data.buffer());
    /// // Every thread has got the maximum.
    /// assert_eq!(gpu.read_blocking(&data)?, [63; 64]);
    #[doc = include_str!("doctest_dispatch.txt")]
    /// # Ok::<(), Error>(())
    /// ```
    pub fn reduce(self, prefix: &str, operator: Operator, items: u32) -> Self {
        self.add_with_operator(
            Request::new(templates::REDUCE, prefix, &["total"], &[]),
            operator,
            items,
        )
    }

    /// Adds `P_exclusive(items: array<T, N>, initial: T)` and `P_inclusive`, which scan a blocked tile with
    /// `operator`.
    ///
    /// `initial` is combined in ahead of the tile's first element, and must be the same in every thread. Both
    /// functions return a struct with two members. `items` holds this thread's results. `total` is `initial` combined
    /// with the whole tile, and so is the `initial` for a next tile.
    ///
    /// A scan has the same barriers and workgroup memory as a [reduction](Self::reduce).
    ///
    /// ```
    /// use upsweep_workgroup::{Collectives, Error, Gpu, Operator, wgpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let collectives = Collectives::new(&gpu, 64).scan("sums", Operator::sum("u32"), 2);
    /// let shader = collectives.shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         let sums = sums_exclusive(array(1, 10), 5);
    ///         data[ups_thread] = select(sums.items[1], sums.total, ups_thread == 2);
    ///     }")?;
    /// let data = gpu.upload(&[0u32; 64])?;
    /// dispatch(&gpu, &shader, data.buffer());
    /// // Threads 0 and 1 have stored the prefix of their second item, and thread 2 the total.
    /// assert_eq!(gpu.read_blocking(&data)?[..3], [5 + 1, 5 + 12, 5 + 64 * 11]);
    #[doc = include_str!("doctest_dispatch.txt")]
    /// # Ok::<(), Error>(())
    /// ```
    pub fn scan(self, prefix: &str, operator: Operator, items: u32) -> Self {
        self.add_with_operator(
            Request::new(templates::SCAN, prefix, &["exclusive", "inclusive"], &[]),
            operator,
            items,
        )
    }

    /// Adds `P_ranks(digits: array<u32, N>) -> array<u32, N>`, the core of one pass of a radix sort. For each digit
    /// of a blocked tile, it returns the position that the digit would have after a stable sort of the tile. Only the
    /// low `bits` bits of a digit count, and `bits` is from 1 to 8.
    ///
    /// A call has about ten barriers and, without subgroups, two more for each of a thread's items. Its workgroup
    /// memory is a word for each digit of the tile or 2^`bits` words for every 16 threads, whichever is more, and at
    /// most 1.1 KiB besides. So on default limits, digits of 8 bits allow up to 240 threads.
    ///
    /// ```
    /// use upsweep_workgroup::{Collectives, Error, Gpu, wgpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let collectives = Collectives::new(&gpu, 64).rank("parity", 1, 1);
    /// let shader = collectives.shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         let own = data[ups_thread];
    ///         let rank = parity_ranks(array(own))[0];
    ///         storageBarrier();
    ///         data[rank] = own;
    ///     }")?;
    /// let data = gpu.upload(&Vec::from_iter(0..64u32))?;
    /// dispatch(&gpu, &shader, data.buffer());
    /// // The 32 even numbers come first, and both halves have kept their order.
    /// assert_eq!(gpu.read_blocking(&data)?[30..34], [60, 62, 1, 3]);
    #[doc = include_str!("doctest_dispatch.txt")]
    /// # Ok::<(), Error>(())
    /// ```
    pub fn rank(self, prefix: &str, bits: u32, items: u32) -> Self {
        let arguments = vec![("BITS", format!("{bits}u"))];
        let request =
            Request { arguments, ..Request::new(templates::RANK, prefix, &["ranks"], &[]) };
        self.require_in("bits", bits, 1..=8).add(request, items)
    }

    /// Adds `P_ascending(keys: array<K, N>, len: u32) -> array<K, N>` and `P_descending`, which sort the first `len`
    /// keys of a blocked tile. The result is blocked too, and the other keys stay where they are. `len` must be the
    /// same in every thread.
    ///
    /// `key` is the type `K`: `u32`, `i32` or `f32`. Floats are ordered as numbers, so -0 equals +0, and every NaN
    /// is greater than infinity. [`total_order`](Self::total_order) changes that.
    ///
    /// This is a merge sort, so a call has two barriers for each of its log2(tile size) rounds, and two more. Its
    /// workgroup memory is a word for each key.
    ///
    /// ```
    /// use upsweep_workgroup::{Collectives, Error, Gpu, wgpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let collectives = Collectives::new(&gpu, 64).sort("order", "f32", 1);
    /// let shader = collectives.shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<f32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         data[ups_thread] = order_descending(array(data[ups_thread]), 3)[0];
    ///     }")?;
    /// let data = gpu.upload(&[0.5f32, -2.0, 7.0, 9.0].repeat(16))?;
    /// dispatch(&gpu, &shader, data.buffer());
    /// // Only the first three keys are sorted.
    /// assert_eq!(gpu.read_blocking(&data)?[..4], [7.0, 0.5, -2.0, 9.0]);
    #[doc = include_str!("doctest_dispatch.txt")]
    /// # Ok::<(), Error>(())
    /// ```
    pub fn sort(self, prefix: &str, key: &str, items: u32) -> Self {
        self.add_sort(
            Request::new(templates::SORT, prefix, &["ascending", "descending"], &[key]),
            items,
        )
    }

    /// Makes the sorts that are added after this call order floats as [`f32::total_cmp`] does.
    pub fn total_order(self) -> Self {
        Self { has_total_order: true, ..self }
    }

    /// Adds `P_ascending(keys: array<K, N>, values: array<V, N>, len: u32)` and `P_descending`, which sort the first
    /// `len` pairs of a blocked tile by key. They return a struct with the members `keys` and `values`. The sort is
    /// stable, so pairs with equal keys keep their order.
    ///
    /// `key` is the type `K`, which is ordered as in [`sort`](Self::sort), and `value` is the type `V`. Compared with
    /// `sort`, each word of a value adds two barriers and no workgroup memory.
    ///
    /// ```
    /// use upsweep_workgroup::{Collectives, Error, Gpu, wgpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let collectives = Collectives::new(&gpu, 64).sort_pairs("order", "u32", "u32", 1);
    /// let shader = collectives.shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         let sorted = order_ascending(array(data[ups_thread]), array(ups_thread), 64);
    ///         data[ups_thread] = sorted.values[0];
    ///     }")?;
    /// let data = gpu.upload(&[9u32, 4].repeat(32))?;
    /// dispatch(&gpu, &shader, data.buffer());
    /// // The odd threads had the lower key, so their numbers come first.
    /// assert_eq!(gpu.read_blocking(&data)?[30..34], [61, 63, 0, 2]);
    #[doc = include_str!("doctest_dispatch.txt")]
    /// # Ok::<(), Error>(())
    /// ```
    pub fn sort_pairs(self, prefix: &str, key: &str, value: &str, items: u32) -> Self {
        self.add_sort(
            Request::new(
                templates::SORT_PAIRS,
                prefix,
                &["ascending", "descending"],
                &[key, value],
            ),
            items,
        )
    }

    /// Adds functions that count how often each value below `bins` occurs, over any number of tiles in any
    /// arrangement.
    ///
    /// | Function | Effect | Barriers |
    /// |---|---|---|
    /// | `P_clear()` | Sets all counts to zero. Call it first. | two |
    /// | `P_add(values: array<u32, N>)` | Counts a tile. Values of `bins` or more are ignored. | two |
    /// | `P_count(bin: u32) -> u32` | Returns one count. Any thread may call it by itself. | none |
    ///
    /// The histogram takes a word of workgroup memory for each bin.
    ///
    /// ```
    /// use upsweep_workgroup::{Collectives, Error, Gpu, wgpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let collectives = Collectives::new(&gpu, 64).histogram("seen", 3, 1);
    /// let shader = collectives.shader("
    ///     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    ///     @compute @workgroup_size(64)
    ///     fn main(builtins: UpsBuiltins) {
    ///         ups_enter(builtins);
    ///         seen_clear();
    ///         seen_add(array(data[ups_thread]));
    ///         data[ups_thread] = seen_count(ups_thread);
    ///     }")?;
    /// let data = gpu.upload(&[2u32, 0, 2, 3].repeat(16))?;
    /// dispatch(&gpu, &shader, data.buffer());
    /// // There are three bins, so the 3s are not counted.
    /// assert_eq!(gpu.read_blocking(&data)?[..4], [16, 0, 32, 0]);
    #[doc = include_str!("doctest_dispatch.txt")]
    /// # Ok::<(), Error>(())
    /// ```
    pub fn histogram(self, prefix: &str, bins: u32, items: u32) -> Self {
        let (arguments, functions) =
            (vec![("BINS", format!("{bins}u"))], &["clear", "add", "count"]);
        let request =
            Request { arguments, ..Request::new(templates::HISTOGRAM, prefix, functions, &[]) };
        let most = self.profile.limits.max_compute_workgroup_storage_size / 4;
        self.require_in("bins", bins, 1..=most).add(request, items)
    }

    /// Returns a complete WGSL shader, which consists of `kernel` and the collectives. `kernel` may have any number
    /// of entry points.
    ///
    /// # Errors
    /// - [`Error::Shader`] if the shader does not compile. The error gives a line of the `kernel`, or of an
    ///   `expression` that was passed to another method.
    /// - [`Error::InvalidArgument`] if an earlier call had a wrong argument, or if an entry point has a different
    ///   workgroup size, does not call `ups_enter`, or takes `local_invocation_index` or a subgroup built-in beside
    ///   its `UpsBuiltins`.
    /// - [`Error::Limit`] if an entry point needs more workgroup memory than the device has.
    pub fn shader(&self, kernel: &str) -> Result<String, Error> {
        self.internal_composed(kernel).map(|composed| composed.source)
    }

    /// Returns the shader with the table that maps its lines back to their sources, for the npm package.
    #[doc(hidden)]
    pub fn internal_composed(&self, kernel: &str) -> Result<Composed, Error> {
        self.first_error.clone().map_or(Ok(()), Err)?;
        let variant = self.variant(kernel, "")?;
        self.validate(&variant)?;
        variant.compose(self.profile.is_web())
    }
}
