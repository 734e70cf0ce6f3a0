//! Every element type under every reduction.

use upsweep_kernels::internal::without_compare_exchange;
use upsweep_scatter_nd::{Bf16, F16, Reduction};
use upsweep_testkit::{Gpu, both_paths, portable, tuned};

use crate::harness::{Case, REDUCTIONS};
use crate::reference::Number;

/// Checks one element type. `rounds` says that its sums and products depend on their order. The odd widths put the
/// ends of rows and of the tensor in the middle of a word. Both paths use the same kernels for most types, so those
/// are each checked on only one.
fn check_type<T: Number>(gpu: &Gpu, reductions: &[Reduction], rounds: bool) {
    for &reduction in reductions {
        for width in [1, 3, 4, 37] {
            let crowded = Case::<T>::random(&[61, width], 1, 200).by(reduction);
            crowded.clone().ordered().with(|options| options.copies = true).check_on(gpu);
            let order_matters = match reduction {
                Reduction::None => true,
                Reduction::Min | Reduction::Max => false,
                _ => rounds,
            };
            let distinct = Case::<T>::random(&[61, width], 1, 50).distinct().by(reduction);
            if order_matters { distinct } else { crowded }.check_on(gpu);
        }
    }
}

macro_rules! types {
    ($($name:ident: $ty:ty, $path:expr, $rounds:expr;)*) => {$(
        #[test]
        fn $name() {
            check_type::<$ty>(both_paths()[$path], &REDUCTIONS, $rounds);
        }
    )*};
}

types! {
    u8_elements: u8, 0, false;
    i8_elements: i8, 0, false;
    u16_elements: u16, 1, false;
    i16_elements: i16, 1, false;
    u32_elements: u32, 0, false;
    i32_elements: i32, 1, false;
    u64_elements: u64, 0, false;
    i64_elements: i64, 0, false;
    f16_elements: F16, 0, true;
    bf16_elements: Bf16, 1, true;
    f32_elements_portable: f32, 0, true;
    f32_elements_tuned: f32, 1, true;
    f64_elements: f64, 0, true;
}

#[test]
fn bool_elements() {
    check_type::<bool>(portable(), &REDUCTIONS[..5], false);
}

#[test]
fn without_compare_exchange_every_size_and_kind_is_sorted_instead() {
    let gpu = &portable().with(without_compare_exchange);
    check_type::<i8>(gpu, &REDUCTIONS, false);
    check_type::<u32>(gpu, &REDUCTIONS, false);
    check_type::<F16>(gpu, &REDUCTIONS, true);
    check_type::<f32>(gpu, &REDUCTIONS, true);
    check_type::<bool>(gpu, &REDUCTIONS[..5], false);
}

#[test]
fn two_times_three_is_six() {
    assert_eq!(Case::points(&[2i32], &[0], &[3]).by(Reduction::Mul).run(tuned()).0, [6]);
}

#[test]
fn the_greater_of_minus_infinity_and_one_is_one() {
    let case = Case::points(&[f32::NEG_INFINITY], &[0], &[1.0]).by(Reduction::Max);
    assert_eq!(case.run(portable()).0, [1.0]);
}

#[test]
fn a_mean_counts_the_original_value_and_rounds_down() {
    let case = Case::points(&[-2i32, 8, 9], &[0, 0, 1], &[-3, -3, 5]).by(Reduction::Mean);
    assert_eq!(case.run(tuned()).0, [-3, 6, 9]);
}
