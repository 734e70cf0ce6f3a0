//! Where a draw's random numbers come from: [`Randoms`], [`Seed`], and the kernel that makes numbers from a seed. See
//! `shaders/top_k/sample/randoms.wgsl`.

use upsweep_kernels::internal::shaders::top_k::sample as wgsl;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Planner, Range, Variant};
use upsweep_kernels::{Error, Operand, Slice, params};

const THREADS: u32 = 256;

/// A seed, from which a plan of [`Sampler::sample`](crate::Sampler::sample) makes its own random numbers.
///
/// Every run of the plan advances the seed. So a plan that is recorded for each token draws with new numbers at each
/// step and in each row, even if it is recorded many times in one encoder. The same seed gives the same numbers on
/// every device, and neighbouring seeds such as 1 and 2 give unrelated ones.
///
/// A seed is the state of a SplitMix64 generator. A run takes that generator's next output, which adds
/// `0x9e3779b97f4a7c15` to the seed, and seeds a second SplitMix64 with it. The rows that share the seed take the upper
/// halves of the second generator's outputs, in order. The seed advances even if a draw is greedy or the count is zero.
///
/// ```
/// use upsweep_top_k::{Error, Gpu, Sampler, Sampling, Seed};
///
/// let gpu = Gpu::open_blocking()?;
/// let (logits, token) = (gpu.upload(&[0f32; 1000])?, gpu.zeros::<u32>(1)?);
/// let sampler = Sampler::<f32>::new(&gpu)?;
/// let three_tokens = |seed: Seed<'_>| -> Result<Vec<u32>, Error> {
///     let step = sampler.sample(&logits, Sampling::default(), seed, &token).plan()?;
///     let draw = |_| {
///         gpu.run(&step);
///         Ok(gpu.read_blocking(&token)?[0])
///     };
///     (0..3).map(draw).collect()
/// };
/// let tokens = three_tokens(Seed::fixed(7))?;
/// assert_ne!(tokens[0], tokens[1]);
///
/// // A seed on the GPU gives the same tokens, and a later plan goes on where this one stopped.
/// let seed = gpu.upload(&[7u64])?;
/// assert_eq!(three_tokens(Seed::gpu(&seed))?, tokens);
/// assert_ne!(three_tokens(Seed::gpu(&seed))?, tokens);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Seed<'a>(Source<'a>);

impl<'a> Seed<'a> {
    /// Makes a seed that all rows share, and that the plan keeps and advances in its own memory. Every plan that is
    /// made with it starts the same numbers again. So if you plan again during a generation, as for a new batch size,
    /// use another seed or [`gpu`](Self::gpu).
    pub fn fixed(seed: u64) -> Self {
        Self(Source::FixedSeed(seed))
    }

    /// Names `u64` seeds on the GPU, which every run reads and advances in place. Write to them to start again, and
    /// give them to several plans to draw from one stream.
    ///
    /// A single seed is shared by all rows. Otherwise there must be one for each row. A row then draws as it would
    /// alone, so a request's tokens do not depend on its place in the batch.
    pub fn gpu(seeds: impl Operand<'a, u64>) -> Self {
        Self(Source::GpuSeeds(seeds.into_slice()))
    }
}

/// The random numbers of a draw. [`Sampler::sample`](crate::Sampler::sample) makes this from a [`Seed`], or from an
/// array or a slice of one uniformly random `u32` for each row, which is read on every run.
#[derive(Clone, Copy, Debug)]
pub struct Randoms<'a>(Source<'a>);

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Words(Slice<'a>),
    FixedSeed(u64),
    GpuSeeds(Slice<'a>),
}

impl<'a, A: Operand<'a, u32>> From<A> for Randoms<'a> {
    fn from(words: A) -> Self {
        Self(Source::Words(words.into_slice()))
    }
}

impl<'a> From<Seed<'a>> for Randoms<'a> {
    fn from(seed: Seed<'a>) -> Self {
        Self(seed.0)
    }
}

params! {
    struct RandomParams {
        rows: u32,
        has_seed_per_row: u32,
        /// The number of seeds that this dispatch advances.
        advanced_seeds: u32,
        seeds: Range,
        randoms: Range,
    }
}

pub(crate) fn variant() -> Variant {
    let variant = Variant::new(wgsl::RANDOMS, "ups_make_randoms");
    variant.params::<RandomParams>().constant("UPS_THREADS", THREADS)
}

impl Randoms<'_> {
    /// Checks the caller's operand, and returns a random word for each of `rows` rows. For a seed, it adds the
    /// dispatches that make those words.
    pub(crate) fn lay_out(self, planner: &mut Planner<'_>, rows: u32) -> Result<Range, Error> {
        let (seeds, is_shared) = match self.0 {
            Source::Words(words) => return planner.input("randoms", words, 4, rows.into()),
            Source::FixedSeed(seed) => {
                (planner.table(vec![seed as u32, (seed >> 32) as u32]), true)
            }
            Source::GpuSeeds(seed) if seed.len() == 1 => {
                (planner.in_place("seeds", seed, 8, 1)?, true)
            }
            Source::GpuSeeds(seeds) => (planner.in_place("seeds", seeds, 8, rows.into())?, false),
        };
        let randoms = planner.scratch(rows.into());
        let has_seed_per_row = (!is_shared).into();
        let mut dispatch = |rows: u32, advanced_seeds| {
            let params = RandomParams { rows, has_seed_per_row, advanced_seeds, seeds, randoms };
            planner.dispatch(variant(), workgroups(rows.into(), THREADS)?, &params)
        };
        // A seed that several workgroups read can advance only in a later dispatch, which repeats the first row.
        if is_shared && rows > THREADS {
            dispatch(rows, 0)?;
        }
        match is_shared {
            true => dispatch(if rows > THREADS { 1 } else { rows }, 1)?,
            false => dispatch(rows, rows)?,
        }
        Ok(randoms)
    }
}
