//! Answers the query on the CPU, to check the GPU's result.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use crate::tables::{Customers, Orders, is_set};
use crate::{LEAST_QUANTITY, Row};

pub(crate) fn answer(orders: &Orders, customers: &Customers, limit: usize) -> Vec<Row> {
    let countries: HashMap<_, _> = customers.id.iter().zip(&customers.country).collect();
    let mut groups = BTreeMap::<(u8, u16), Vec<usize>>::new();
    for (row, customer) in orders.customer.iter().enumerate() {
        if orders.quantity[row] >= LEAST_QUANTITY
            && is_set(&orders.has_customer, row)
            && let Some(&&country) = countries.get(customer)
        {
            groups.entry((country, orders.year[row])).or_default().push(row);
        }
    }
    let mut result = Vec::from_iter(groups.into_iter().map(|((country, year), rows)| {
        let rated = rows.iter().filter(|&&row| is_set(&orders.has_rating, row));
        let stars: f64 = rated.clone().map(|&row| f64::from(orders.rating[row])).sum();
        let revenue = rows.iter().map(|&row| orders.cents[row]).sum();
        Row {
            country,
            year,
            orders: rows.len() as u32,
            revenue,
            rating: stars / rated.count() as f64,
        }
    }));
    result.sort_by_key(|row| (Reverse(row.revenue), row.country, row.year));
    result.truncate(limit);
    result
}

/// Returns whether two results are the same. A mean of integers is rounded only once, so even those must be equal.
pub(crate) fn agree(a: &[Row], b: &[Row]) -> bool {
    let fields = |row: &Row| {
        (row.country, row.year, row.orders, row.revenue, Some(row.rating).filter(|it| !it.is_nan()))
    };
    a.iter().map(fields).eq(b.iter().map(fields))
}
