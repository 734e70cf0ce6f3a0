//! Generates the two tables. As in Arrow, each column is an array of numbers, and one that may have nulls also has a
//! bitmap in which a set bit marks a value.

use fastrand::Rng;

/// The dictionary of the column `country`.
pub(crate) const COUNTRIES: [&str; 8] =
    ["Brazil", "Canada", "France", "India", "Japan", "Kenya", "Mexico", "Norway"];

pub(crate) struct Orders {
    /// The buyer's id. It is null for a guest, and a few are of customers who have left.
    pub(crate) customer: Vec<i64>,
    pub(crate) has_customer: Vec<u8>,
    pub(crate) year: Vec<u16>,
    pub(crate) quantity: Vec<u8>,
    pub(crate) cents: Vec<i64>,
    /// From 1 to 5, or null.
    pub(crate) rating: Vec<u8>,
    pub(crate) has_rating: Vec<u8>,
}

pub(crate) struct Customers {
    pub(crate) id: Vec<i64>,
    pub(crate) country: Vec<u8>,
}

/// Returns whether `row` has a value by this `bitmap`.
pub(crate) fn is_set(bitmap: &[u8], row: usize) -> bool {
    bitmap[row / 8] >> (row % 8) & 1 == 1
}

/// Returns `len` orders and their customers, which are the same on every run.
pub(crate) fn generate(len: usize) -> (Orders, Customers) {
    let (rng, people) = (&mut Rng::with_seed(1), len.div_ceil(16));
    let id_of = |person: usize| 5_000_000_000 + 7919 * person as i64;
    let mut id = Vec::from_iter((0..people).map(id_of));
    rng.shuffle(&mut id);
    let country = column(rng, people, |rng| rng.u8(..COUNTRIES.len() as u8));

    let quantity = column(rng, len, |rng| rng.u8(1..=50));
    let orders = Orders {
        customer: column(rng, len, |rng| id_of(rng.usize(..people + people / 20))),
        has_customer: column(rng, len.div_ceil(8), |rng| rng.u8(..) | rng.u8(..) | rng.u8(..)),
        year: column(rng, len, |rng| rng.u16(2015..=2025)),
        cents: quantity.iter().map(|&items| i64::from(items) * rng.i64(99..20_000)).collect(),
        quantity,
        rating: column(rng, len, |rng| rng.u8(1..=5)),
        has_rating: column(rng, len.div_ceil(8), |rng| rng.u8(..)),
    };
    (orders, Customers { id, country })
}

fn column<T>(rng: &mut Rng, len: usize, draw: impl Fn(&mut Rng) -> T) -> Vec<T> {
    (0..len).map(|_| draw(rng)).collect()
}
