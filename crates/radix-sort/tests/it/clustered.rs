//! Clustered keys, such as depths and Morton codes, on every bucket route.

use proptest::prelude::*;
use upsweep_testkit::clustered::{DISTRIBUTIONS, cloud_point, depths, morton_codes};
use upsweep_testkit::{both_paths, proptest_config};

use crate::buckets::{ROUTES, check_words};
use crate::options::any_options;
use crate::reference::Mode;

proptest! {
    #![proptest_config(proptest_config!(8))]

    #[test]
    fn clustered_keys(len in 1..9000usize, route in prop::sample::select(&ROUTES[..]), options in any_options(32, &[Mode::Keys, Mode::Pairs, Mode::Argsort])) {
        let cloud: Vec<_> = (0..500).map(cloud_point).collect();
        let (depth, morton_code) = (depths(cloud.clone()), morton_codes(cloud));
        let mut distributions: Vec<&dyn Fn(usize) -> u32> = vec![&depth, &morton_code];
        distributions.extend(DISTRIBUTIONS.iter().map(|(_, key)| key as &dyn Fn(usize) -> u32));
        for gpu in both_paths() {
            for key in &distributions {
                check_words(gpu, route, &(0..len).map(key).collect::<Vec<_>>(), &options);
            }
        }
    }
}
