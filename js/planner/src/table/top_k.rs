//! The options of `topK`, of the searches by rank and of `sample`.

use upsweep_top_k::QuantileMethod;

use super::*;
use crate::js::whole;

options! {
    group Ranked(lines: Lines, ordered: Ordered) {
        /// The keys, in any order.
        input: Operand,
        /// Receives the keys that are found in each line: the whole input, a row, or a run along an axis.
        values: Operand,
    };

    group CountedRanks(ranked: Ranked) {
        /// Reads only the first `count` keys, and ranks each line among the keys that it has left. The results of a
        /// line with no key left, or with fewer than `k`, are not written.
        count: Option<Count>,
    };

    /// The options of `Upsweep.median`.
    operation MedianOptions(ranks: CountedRanks) {
        /// What a result is when it falls between two keys, as in NumPy. The default is `"lower"`. With `"linear"`
        /// and `"midpoint"`, integer keys give `f64` results.
        method: Option<QuantileMethod>,
    };

    /// The options of `Upsweep.kthSmallest` and `Upsweep.kthLargest`.
    operation KthOptions(ranks: CountedRanks) {
        /// The rank of the key to find, from 1 to the length of a line.
        k: u64,
    };

    /// The options of `Upsweep.quantiles`.
    operation QuantilesOptions(median: MedianOptions) {
        /// The quantiles to find, each from 0 to 1.
        fractions: Vec<f64>,
    };

    /// The options of `Upsweep.topK`.
    operation TopKOptions(ranked: Ranked) {
        /// The number of keys to take from each line, which is at most the length of a line.
        k: u64,
        /// Receives each result's `u32` index within its line. Among equal keys, the earlier one is taken first.
        indices: Operand,
        /// Takes the smallest keys, the smallest first, instead of the largest.
        smallest: bool,
        /// Leaves the results in the order of their indices, which saves sorting them.
        unsorted: bool,
        /// Writes the indices as `i64` instead of `u32`.
        i64Indices: Option<bool>,
        /// Reads only the first `count` keys. A line with fewer than `k` keys left gets only that many results.
        count: Option<Count>,
    };

    /// The options of `Upsweep.sample`.
    operation SampleOptions {
        /// The type of the logits.
        r#type: Type<LogitType>,
        /// The logits, one row for each token to draw.
        logits: Operand,
        /// The number that the logits are divided by. The default is 1. With 0, the likeliest token is drawn.
        temperature: Option<f64>,
        /// Keeps this many of the likeliest tokens. The default, 0, keeps all.
        topK: Option<u32>,
        /// Keeps the fewest likeliest tokens whose probabilities add up to at least this. The default, 1, keeps all.
        topP: Option<f64>,
        /// Keeps the tokens that are at least this fraction as likely as the likeliest. The default, 0, keeps all.
        minP: Option<f64>,
        /// The seed of the random numbers, which every run of the plan advances. The default is a random one. It may
        /// also be an operand of one `u64`, or of one for each row, which several plans can then share.
        seed: Option<Seed>,
        /// In place of the four settings above, values that are read on each run. 16 bytes for each row: an `f32`
        /// temperature, a `u32` top-k, an `f32` top-p and an `f32` min-p. The values 1, 0, 1 and 0 draw from the
        /// plain softmax.
        settings: Option<Operand>,
        /// In place of `seed`, a uniformly random `u32` for each row.
        randoms: Option<Operand>,
        /// Receives the `u32` index of the token drawn from each row, or 0xffffffff if the row has nothing to draw.
        tokens: Operand,
        /// The number of logits in a row, at most 2^20. By default, all the logits are one row.
        rows: Option<u64>,
        /// The distance in logits from one row's start to the next, if there is padding between the `rows`.
        rowStride: Option<u64>,
        /// Starts each row this many logits into its stride, such as at the last position of a sequence.
        rowOffset: Option<u64>,
        /// Receives an `f32` for each row: the drawn token's `log_softmax`, before the temperature and the filters.
        logProbabilities: Option<Operand>,
        /// Reads only the first `count` logits. A row that lies wholly past them still gets a token: 0xffffffff.
        count: Option<Count>,
    } at_most_one(seed, randoms) at_most_one(temperature, settings) at_most_one(topK, settings)
        at_most_one(topP, settings) at_most_one(minP, settings);
}

words!(QuantileMethod {
    "lower" => QuantileMethod::Lower,
    "higher" => QuantileMethod::Higher,
    "nearest" => QuantileMethod::Nearest,
    "midpoint" => QuantileMethod::Midpoint,
    "linear" => QuantileMethod::Linear,
});

/// The option `seed`.
pub(crate) enum Seed {
    Fixed(u64),
    Gpu(Operand),
}

impl Value for Seed {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        let value = options.value(name);
        if value.is_object() {
            return options.get(name).map(Self::Gpu);
        }
        let seed = whole(&value).or_else(|| u64::try_from(value).ok());
        seed.map(Self::Fixed)
            .ok_or_else(|| options.refusal(name, "make it a whole number from 0 to 2^64 - 1"))
    }

    fn declare(_: &mut TypeScript) -> String {
        "number | bigint | Slice<M>".into()
    }
}
