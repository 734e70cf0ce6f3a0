//! The table of speed targets. A target limits the ratio of Upsweep's time to another time from the same run, such as
//! CUB's, so that it hardly depends on the machine. A missed target is marked in the table, but does not fail the
//! run.

use wildmatch::WildMatch;

use super::table::{rounded, table};
use crate::figure::Implementation::{self, *};
use crate::figure::{Figure, find};
use Against::*;

/// The time that a target divides Upsweep's time by.
#[derive(Clone, Copy)]
enum Against {
    /// Another implementation, on the same case and size.
    Rival(Implementation),
    /// The faster of CUB and PyTorch, on the same case and size.
    Cuda,
    /// Another implementation on another case, at the same size.
    RivalOn(Implementation, &'static str),
    /// Upsweep on another case, at a size that is this many powers of two smaller.
    Case(&'static str, u32),
    /// Upsweep on the same case at this smaller size, scaled up to the same number of elements.
    PerElementAt(u32),
    /// A fixed number of microseconds.
    Micros(f64),
}

/// One target. Its fields are:
///
/// 1. the names of its cases, in which `*` matches anything;
/// 2. the sizes, as base-2 logarithms;
/// 3. the time to compare with;
/// 4. the highest ratio that meets the target, which is infinite if there is only an aim;
/// 5. the aim, a lower ratio that is hoped for but not required.
type Target = (&'static str, &'static [u32], Against, f64, Option<f64>);

const RANDOM_PAIRS: Against = Case("sort_pairs_u32", 0);
const ORDERED_POINTS: Against = Case("scatter_add_ordered_points", 0);
/// The whole range of sizes. The table shows only the size with the worst ratio.
const ALL: &[u32] = &[10, 12, 14, 16, 18, 20, 22, 24, 26];
/// The sizes of the scatters' cases, each of which has one of them.
const TUPLES: &[u32] = &[16, 18, 20, 24];

/// The targets of the tuned path.
const TUNED: &[Target] = &[
    ("scan_u32", &[26], Rival(Cub), 1.0, None),
    ("scan_u32", &[24], Rival(Copy), 1.35, Some(1.15)),
    ("scan_u32", &[26], Rival(Copy), f64::INFINITY, Some(1.05)),
    ("scan_u32", ALL, Rival(Lampshade), 1.0, Some(0.5)),
    ("scan_u32", &[26, 28], PerElementAt(24), 1.1, None),
    ("scan_f32", &[26], Case("scan_u32", 0), 1.25, None),
    ("scan_u32_in_place", &[26], Rival(Cub), 1.1, Some(0.95)),
    ("scan_axis_*", &[26], Rival(Copy), 1.35, Some(1.15)),
    ("scan_columns_2", &[24], Rival(Copy), 2.2, Some(1.5)),
    ("scan_segmented", &[26], Rival(Cub), 1.1, Some(0.95)),
    ("transform_u32*", &[26], Rival(Copy), 1.15, None),
    ("transform_*_bytes", &[24], Rival(Copy), 1.15, None),
    ("transform_u8", &[28], Rival(Copy), 1.15, None),
    // This case moves three quarters of the bytes that its copy does.
    ("transform_2_to_1", &[26], Rival(Copy), 0.86, None),
    ("reduce_u32", &[26], Rival(Cub), 1.25, None),
    ("select_u32", &[26], Rival(Cub), 1.25, None),
    ("reduce_rows_*", &[26], Rival(Torch), 1.2, Some(0.9)),
    ("reduce_columns_*", &[26], Rival(Torch), 1.2, Some(0.9)),
    ("argmax_*", &[26], Rival(Torch), 1.2, Some(0.9)),
    ("reduce_segments_mean_1000", &[24], Rival(Cub), 2.0, Some(1.2)),
    ("reduce_segments_mean_4", &[24], Rival(Cub), 0.25, Some(0.1)),
    ("reduce_segments_mean_30", &[24], Rival(Cub), 0.25, Some(0.1)),
    ("reduce_segments_power_law", &[24], Rival(Cub), 0.25, Some(0.1)),
    ("reduce_by_key", &[26], Cuda, 1.15, Some(0.9)),
    ("unique", &[26], Cuda, 1.15, Some(0.9)),
    ("select_if", &[26], Cuda, 1.15, Some(0.9)),
    ("partition", &[26], Cuda, 1.15, Some(0.9)),
    ("expand", &[24], Rival(Torch), 0.4, Some(0.25)),
    ("sort_keys_u32", &[16, 20, 22, 24], Rival(Cub), 0.75, Some(0.55)),
    ("sort_keys_u32", &[26], Rival(Cub), 0.95, Some(0.7)),
    ("sort_pairs_u32", &[20, 24, 26], Rival(Cub), 0.95, Some(0.7)),
    ("argsort_u32", &[16, 20, 22, 24], Rival(Cub), 0.85, Some(0.6)),
    ("argsort_splat", &[20, 22], Rival(Cub), 0.85, Some(0.65)),
    ("argsort_*_bits*", &[20, 22], Rival(Cub), f64::INFINITY, Some(0.5)),
    ("sort_*_u32", ALL, Rival(Lampshade), 1.0, Some(0.5)),
    ("sort_*_u32", ALL, Rival(WgpuSort), 1.0, Some(0.5)),
    ("sort_*_u32", &[26, 28], PerElementAt(24), 1.1, None),
    ("sort_pairs_u32", &[12], Rival(WgpuSort), 0.4, None),
    ("sort_keys_u64", &[24], Rival(Cub), 0.7, Some(0.4)),
    ("sort_pairs_u32_bits16", &[24], RANDOM_PAIRS, 0.6, None),
    ("sort_pairs_u32_low16", &[24], Rival(Cub), 0.8, Some(0.6)),
    ("sort_pairs_u32_counted", &[24], Case("sort_pairs_u32", 8), 2.0, None),
    ("sort_pairs_u32_sorted", &[24], Rival(Cub), 0.4, Some(0.2)),
    ("sort_pairs_u32_nearly_sorted", &[24], RANDOM_PAIRS, 1.2, None),
    ("sort_pairs_u32_reversed", &[24], RANDOM_PAIRS, 1.2, None),
    ("sort_pairs_u32_equal", &[24], RANDOM_PAIRS, 1.2, None),
    ("sort_pairs_u32_normal", &[24], RANDOM_PAIRS, 1.2, None),
    ("sort_pairs_u32_cells", &[24], Cuda, 0.95, Some(0.6)),
    ("sort_pairs_u32_zipf", &[24], Cuda, 0.95, Some(0.6)),
    ("sort_pairs_u32_splat", &[24], Cuda, 1.1, Some(0.8)),
    ("sort_pairs_u32_morton", &[24], Cuda, 1.1, Some(0.8)),
    ("sort_pairs_u32_ids", &[24], Cuda, 1.1, Some(0.8)),
    ("sort_pairs_u32_outlier", &[24], Cuda, 1.1, Some(0.8)),
    ("sort_pairs_u32_few", &[24], Cuda, 1.2, Some(0.4)),
    ("sort_segments_mean_4", &[24], Cuda, 1.3, Some(0.9)),
    ("sort_segments_mean_30", &[24], Cuda, 1.3, Some(0.9)),
    ("sort_rows_*", &[24], Rival(Cub), 1.5, None),
    ("sort_segments_*", &[24], RivalOn(Cub, "sort_keys_u32"), 1.5, Some(0.6)),
    ("argsort_f16", &[24], Rival(Torch), 0.8, Some(0.55)),
    ("top_k_50", &[17], Rival(Torch), 0.6, Some(0.35)),
    ("top_k_50_*equal", &[17], Rival(Torch), 0.9, None),
    ("top_k_50", &[23], Rival(Torch), 0.4, Some(0.25)),
    ("top_k_50_*equal", &[23], Rival(Torch), 0.6, None),
    ("top_k_2048", &[23], Rival(Torch), 0.6, Some(0.35)),
    ("top_k_2048_*equal", &[23], Rival(Torch), 0.9, None),
    ("top_k_1024", &[24], Rival(Torch), 0.4, Some(0.25)),
    ("top_k_1024_*equal", &[24], Rival(Torch), 0.6, None),
    ("top_k_8", &[24], Rival(Torch), 0.25, Some(0.12)),
    ("top_k_8_*equal", &[24], Rival(Torch), 0.375, None),
    ("median", &[24], Rival(Torch), 0.25, Some(0.12)),
    ("median_*equal", &[24], Rival(Torch), 0.375, None),
    ("sample_top_p", &[23], Rival(Torch), 0.25, Some(0.12)),
    ("histogram_256", &[26], Rival(Cub), 0.8, Some(0.7)),
    ("histogram_4096", &[26], Rival(Cub), 0.2, Some(0.14)),
    ("histogram_65536", &[26], Rival(Cub), 0.5, Some(0.2)),
    ("histogram_u8", &[28], Rival(Cub), 1.1, Some(0.9)),
    ("histogram_f32", &[26], Cuda, 1.25, Some(0.9)),
    ("histogram_equal", &[26], Case("histogram_256", 0), 1.5, Some(1.0)),
    ("search", &[24], Rival(Torch), 0.6, Some(0.35)),
    ("merge", &[25], Cuda, 1.15, Some(0.9)),
    ("group_16", &[24], Rival(Torch), 0.35, Some(0.12)),
    ("group_5000", &[24], Rival(Torch), 0.35, Some(0.12)),
    ("group_million", &[24], Rival(Torch), 0.6, Some(0.3)),
    ("group_distinct", &[24], Rival(Torch), 1.0, Some(0.5)),
    ("join_million", &[24], Rival(Torch), 1.0, Some(0.4)),
    ("join_one_key", &[24], Case("join_million", 0), 1.0, None),
    ("gather_elements", &[24], Cuda, 1.25, Some(0.9)),
    ("scatter_elements_add", &[24], Cuda, 1.25, Some(0.9)),
    ("scatter_add_ordered_tenth", &[24], ORDERED_POINTS, 20.0, Some(8.0)),
    ("scatter_add_repeatable_tenth", &[24], ORDERED_POINTS, 1.5, Some(1.0)),
    ("scatter_add_hot_no_float_atomics", TUPLES, Rival(Torch), 3.0, None),
    ("scatter_add_ordered_*", TUPLES, Rival(Torch), 1.0, None),
    ("scatter_none_*", TUPLES, Rival(Torch), 1.1, Some(0.9)),
    ("scatter_add_rows", TUPLES, Rival(Torch), 1.1, Some(0.9)),
    ("scatter_add_points", TUPLES, Rival(Torch), 1.1, Some(0.9)),
    ("scatter_add_hot", TUPLES, Rival(Torch), 1.1, Some(0.9)),
    ("scatter_add_hot_rows", TUPLES, Rival(Torch), 1.1, Some(0.9)),
    ("bvh_stats", &[20], Rival(Cpu), 0.05, None),
    ("host_record_*", &[20], Micros(30.0), 1.0, Some(0.5)),
    ("host_replan_*", &[20], Micros(200.0), 1.0, Some(0.5)),
    ("host_cold_start_scan", &[20], Micros(3e5), 1.0, None),
    ("host_cold_start_sort", &[20], Micros(6e5), 1.0, Some(0.5)),
];

/// The targets of the tuned path for awkward shapes and BVHs, which no peer runs. Each has the names of its cases, the size, the
/// most microseconds and the aim. These times are an H100's, and say little about another card.
const ON_AN_H100: &[(&str, &[u32], f64, f64)] = &[
    ("sort_values_64_bytes", &[22], 1050.0, 450.0),
    ("sort_values_32_bytes", &[22], 700.0, 330.0),
    ("reduce_f64", &[24], 300.0, 70.0),
    ("scan_f64", &[24], 700.0, 130.0),
    ("percentiles", &[24], 800.0, 300.0),
    ("percentiles_rows_1024", &[24], 700.0, 400.0),
    ("sample_rows_16", &[24], 800.0, 200.0),
    ("sample_rows_256", &[24], 800.0, 200.0),
    ("sample_vocabulary_*", &[18], 80.0, 25.0),
    ("median_rows_1025", &[24], 500.0, 200.0),
    ("top_k_100_rows_1025", &[24], 500.0, 200.0),
    ("sort_rows_2049_f32", &[24], 700.0, 450.0),
    ("histogram_u8_channels_64", &[26], 350.0, 100.0),
    ("scan_middle_4x4", &[24], 80.0, 60.0),
    ("argsort_*_live_1000", &[24], 50.0, 25.0),
    ("bvh_build", &[20], 400.0, 275.0),
    ("bvh_build", &[24], 4200.0, 2950.0),
    ("bvh_refit", &[20], 200.0, 80.0),
    ("bvh_rays", &[20], 860.0, 330.0),
    ("bvh_closest", &[20], 48_000.0, 15_000.0),
    ("bvh_nearest_8", &[20], 2000.0, 1000.0),
];

/// The targets of the portable path.
const PORTABLE: &[Target] = &[
    ("scan_u32", &[24], Rival(Lampshade), 0.5, None),
    ("scan_u32", &[24], Rival(Copy), f64::INFINITY, Some(1.4)),
    ("sort_pairs_u32", &[20, 24], Rival(WgpuSort), 1.0, Some(0.6)),
    ("sort_keys_u32", &[24], Rival(Cub), 1.0, Some(0.75)),
    ("scatter_add_hot", TUPLES, Rival(Torch), 3.0, None),
    ("scatter_add_rows", TUPLES, Rival(Torch), 1.0, Some(0.7)),
    ("bvh_build", &[20], Micros(650.0), 1.0, Some(0.62)),
];

/// The highest geometric mean of the ratios to [`Cuda`] that meets the target, and the aim.
const MEAN_TARGET: (f64, f64) = (0.55, 0.4);

/// The cases of the geometric mean, by size. The list is fixed, so that adding a case to the benchmark cannot move the
/// mean.
#[rustfmt::skip]
const MEAN_CASES: &[(u32, &str)] = &[
    (23, "top_k_50 top_k_2048 top_k_50_equal top_k_2048_equal top_k_50_nearly_equal top_k_2048_nearly_equal
        sample_top_p"),
    (24, "scan_u32 scan_u32_in_place scan_f32 reduce_segments_mean_4 reduce_segments_mean_30
        reduce_segments_mean_1000 reduce_segments_power_law expand sort_keys_u32 sort_pairs_u32 argsort_u32
        sort_keys_u64 sort_pairs_u32_bits16 sort_pairs_u32_low16 sort_pairs_u32_sorted sort_pairs_u32_reversed
        sort_pairs_u32_equal sort_pairs_u32_few sort_pairs_u32_cells sort_pairs_u32_normal sort_pairs_u32_zipf
        sort_pairs_u32_outlier sort_pairs_u32_sentinel sort_pairs_u32_ids sort_pairs_u32_nearly_sorted
        sort_rows_32 sort_rows_1024 sort_rows_65536 argsort_f16 sort_segments_mean_4 sort_segments_mean_30
        sort_segments_mean_1000 sort_segments_power_law sort_pairs_u32_splat sort_pairs_u32_morton top_k_1024
        top_k_8 median top_k_1024_equal top_k_8_equal median_equal top_k_1024_nearly_equal top_k_8_nearly_equal
        median_nearly_equal search scatter_none_points scatter_add_points scatter_add_ordered_points
        gather_elements scatter_elements_add"),
    (25, "merge"),
    (26, "scan_u32 scan_u32_in_place scan_f32 scan_segmented scan_by_key reduce_u32 reduce_rows_1024 reduce_rows_4
        reduce_columns_65536 reduce_columns_4 argmax_rows_1024 argmax_rows_4 argmax_columns_65536 argmax_columns_4
        reduce_mapped reduce_by_key reduce_by_key_distinct select_u32 unique select_if partition sort_keys_u32
        sort_pairs_u32 histogram_256 histogram_4096 histogram_65536 histogram_equal histogram_f32"),
    (28, "histogram_u8"),
];

impl Against {
    /// Returns the label and the microseconds of the time that `figure` is divided by, or `None` if the run did not
    /// measure it.
    fn resolve(self, figure: &Figure, figures: &[Figure]) -> Option<(String, f64)> {
        let &Figure { ref case, log2_n, implementation, .. } = figure;
        Some(match self {
            Rival(rival) => (rival.to_string(), find(figures, case, log2_n, rival)?.us),
            Cuda => {
                let peers =
                    [Cub, Torch].into_iter().filter_map(|peer| find(figures, case, log2_n, peer));
                let fastest = peers.min_by(|a, b| a.us.total_cmp(&b.us))?;
                (fastest.implementation.to_string(), fastest.us)
            }
            RivalOn(rival, other) => {
                (format!("{rival} on `{other}`"), find(figures, other, log2_n, rival)?.us)
            }
            Case(other, smaller) => {
                let size = log2_n - smaller;
                (format!("`{other}` 2^{size}"), find(figures, other, size, implementation)?.us)
            }
            PerElementAt(size) => {
                let scale = 1 << (log2_n - size);
                let us = find(figures, case, size, implementation)?.us;
                (format!("{scale} × 2^{size}"), f64::from(scale) * us)
            }
            Micros(us) => ("a fixed time".to_owned(), us),
        })
    }
}

pub(super) fn markdown(figures: &[Figure]) -> String {
    let mut cases: Vec<&str> = figures.iter().map(|figure| &*figure.case).collect();
    cases.sort_unstable();
    cases.dedup();
    let mut rows = Vec::new();
    let as_ratio = |&(cases, sizes, most, aim)| (cases, sizes, Micros(most), 1.0, Some(aim / most));
    let fixed: Vec<Target> = ON_AN_H100.iter().map(as_ratio).collect();
    for (implementation, targets) in
        [(Upsweep, TUNED), (Upsweep, &fixed), (UpsweepPortable, PORTABLE)]
    {
        for target in targets {
            for case in cases.iter().filter(|case| WildMatch::new(target.0).matches(case)) {
                rows.extend(compare(figures, case, implementation, target));
            }
        }
    }
    rows.extend(geometric_mean(figures));
    let header = ["Case", "Size", "µs", "Against", "µs", "Ratio", "Target", "Aim", "Result"];
    table("Targets", header.map(str::to_owned).to_vec(), rows)
}

/// Returns the row for the geometric mean of the ratios of [`MEAN_CASES`], if the run has any of them. The mean is
/// judged only if the run has them all.
fn geometric_mean(figures: &[Figure]) -> Option<Vec<String>> {
    let cases = MEAN_CASES
        .iter()
        .flat_map(|&(size, names)| names.split_whitespace().map(move |name| (name, size)));
    let log_ratio = |(case, log2_n)| {
        let figure = find(figures, case, log2_n, Upsweep)?;
        Some((figure.us / Cuda.resolve(figure, figures)?.1).ln())
    };
    let logs: Vec<f64> = cases.clone().filter_map(log_ratio).collect();
    let (measured, all) = (logs.len(), cases.count());
    let mean = (logs.iter().sum::<f64>() / measured as f64).exp();
    let (most, aim) = MEAN_TARGET;
    let cells: [&str; 9] = [
        &format!("Geometric mean of {measured} of {all} cases"),
        "2^23 and more",
        "",
        "the faster of cub and torch",
        "",
        &format!("{mean:.2}"),
        &most.to_string(),
        &aim.to_string(),
        if measured == all { verdict(mean, most, Some(aim)) } else { "incomplete" },
    ];
    (measured > 0).then(|| cells.map(str::to_owned).to_vec())
}

fn verdict(ratio: f64, most: f64, aim: Option<f64>) -> &'static str {
    match aim {
        _ if ratio > most => "MISSED",
        Some(aim) if ratio <= aim => "aim met",
        _ if most.is_infinite() => "aim missed",
        _ => "met",
    }
}

/// Returns the table's rows for one target on one case.
fn compare(
    figures: &[Figure],
    case: &str,
    implementation: Implementation,
    &(_, sizes, against, most, aim): &Target,
) -> Vec<Vec<String>> {
    let row = |&log2_n: &u32| {
        let figure = find(figures, case, log2_n, implementation)?;
        let (name, us) = against.resolve(figure, figures)?;
        let ratio = figure.us / us;
        let cells = vec![
            format!("`{case}`{}", if implementation == Upsweep { "" } else { ", portable" }),
            format!("{}2^{log2_n}", if sizes == ALL { "worst: " } else { "" }),
            rounded(figure.us),
            name,
            rounded(us),
            format!("{ratio:.2}"),
            if most.is_finite() { most.to_string() } else { String::new() },
            aim.map_or(String::new(), |aim| ((aim * 1000.0).round() / 1000.0).to_string()),
            verdict(ratio, most, aim).to_owned(),
        ];
        Some((ratio, cells))
    };
    let mut rows: Vec<_> = sizes.iter().filter_map(row).collect();
    if sizes == ALL {
        rows = rows.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).into_iter().collect();
    }
    rows.into_iter().map(|(_, cells)| cells).collect()
}
