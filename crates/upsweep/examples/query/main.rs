//! Answers a query over two tables of Arrow-style columns, in one sequence and with no kernel of its own.
//!
//! ```sh
//! cargo run --example query -- [--orders N] [--limit N]
//! ```
//!
//! ```sql
//! SELECT country, year, count(*), sum(cents) AS revenue, avg(rating)
//! FROM orders JOIN customers ON orders.customer = customers.id
//! WHERE quantity >= 10
//! GROUP BY country, year
//! ORDER BY revenue DESC, country, year
//! LIMIT 10
//! ```
//!
//! [`answer`] is the GPU's work. `tables.rs` makes the data, and `cpu.rs` answers the same query with plain loops.

#[path = "../common"]
mod common {
    pub(crate) mod cli;
    pub(crate) mod gpu;
    #[cfg(test)]
    pub(crate) mod test_devices;
}
mod cpu;
mod tables;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use upsweep::group::Column;
use upsweep::{Array, Compactor, Gatherer, Gpu, Grouper, Joiner, Overflow, Sequence, TableSorter};

use crate::common::cli::exit_code;
use crate::common::gpu;
use crate::tables::{COUNTRIES, Customers, Orders};

/// The query keeps the orders of at least this many items.
const LEAST_QUANTITY: u8 = 10;
/// The number of groups that the plan has room for. More would be reported as an overflow.
const MOST_GROUPS: usize = 1000;

/// A row of the query's result.
#[derive(Clone, Copy, Debug)]
struct Row {
    /// An index into [`COUNTRIES`].
    country: u8,
    year: u16,
    orders: u32,
    revenue: i64,
    /// The mean of the ratings that are not null, or NaN if there are none.
    rating: f64,
}

/// Answers the query on the GPU. Only the rows within the `limit` come back to the host.
fn answer(gpu: &Gpu, orders: &Orders, customers: &Customers, limit: usize) -> Result<Vec<Row>> {
    let len = orders.cents.len();
    let (buyers, has_buyer) = (gpu.upload(&orders.customer)?, gpu.upload(&orders.has_customer)?);
    let (ratings, has_rating) = (gpu.upload(&orders.rating)?, gpu.upload(&orders.has_rating)?);
    let (years, quantities) = (gpu.upload(&orders.year)?, gpu.upload(&orders.quantity)?);
    let cents = gpu.upload(&orders.cents)?;
    let (customer_ids, countries) = (gpu.upload(&customers.id)?, gpu.upload(&customers.country)?);
    let mut query = Sequence::new(gpu);

    // WHERE. No step copies a column: each passes on row numbers, and the next reads its columns through those.
    let wgsl =
        format!("fn predicate(quantity: u32) -> bool {{ return quantity >= {LEAST_QUANTITY}; }}");
    let large = query.array::<u32>(len);
    query.add(Compactor::<u8>::with_predicate(gpu, &wgsl)?.indices(&quantities, &large, None))?;

    // JOIN. The customers' ids are distinct, so there is at most one pair for each order.
    let [of_large, order_rows, customer_rows] = [len; 3].map(|len| query.array::<u32>(len));
    let buyer = Column::new(buyers.through(&large)).valid(has_buyer.bits(0, len).through(&large));
    query.add(Joiner::new(gpu)?.inner(buyer, &customer_ids, &of_large, &customer_rows, None))?;
    query.add(Gatherer::new(gpu)?.gather(&large, &of_large, &order_rows))?;

    // GROUP BY
    let (grouper, ids) = (Grouper::new(gpu)?, query.array::<u32>(len));
    let (country, year) = (query.array::<u8>(MOST_GROUPS), query.array::<u16>(MOST_GROUPS));
    let sizes = query.array::<u32>(MOST_GROUPS);
    let keys = (countries.through(&customer_rows), years.through(&order_rows));
    query
        .add(grouper.group(keys, &ids, None).unique(0, &country).unique(1, &year).sizes(&sizes))?;

    let (revenue, rating) = (query.array::<i64>(MOST_GROUPS), query.array::<f64>(MOST_GROUPS));
    let rated = Column::new(ratings.through(&order_rows))
        .valid(has_rating.bits(0, len).through(&order_rows));
    let totals = grouper.totals(&ids, sizes.count());
    query.add(totals.sum(cents.through(&order_rows), &revenue).mean(rated, &rating))?;

    // ORDER BY
    let (sorter, order) = (TableSorter::new(gpu)?, query.array::<u32>(MOST_GROUPS));
    query.add(
        sorter.argsort((&revenue, &country, &year), &order).descending([true, false, false]),
    )?;

    // LIMIT
    let top_country = limited(gpu, &mut query, &country, &order, limit)?;
    let top_year = limited(gpu, &mut query, &year, &order, limit)?;
    let top_sizes = limited(gpu, &mut query, &sizes, &order, limit)?;
    let top_revenue = limited(gpu, &mut query, &revenue, &order, limit)?;
    let top_rating = limited(gpu, &mut query, &rating, &order, limit)?;

    let status = gpu.zeros::<Overflow>(1)?;
    gpu.run(&query.status(&status).plan()?);
    ensure!(!gpu.read_blocking(&status)?[0].has_happened(), "there are over {MOST_GROUPS} groups");
    let (country, year) = (gpu.read_blocking(&top_country)?, gpu.read_blocking(&top_year)?);
    let (orders, revenue) = (gpu.read_blocking(&top_sizes)?, gpu.read_blocking(&top_revenue)?);
    let rows = gpu.read_blocking(&top_rating)?.into_iter().enumerate();
    let row = |(at, rating): (usize, f64)| Row {
        country: country[at],
        year: year[at],
        orders: orders[at],
        revenue: revenue[at],
        rating,
    };
    Ok(rows.map(row).collect())
}

/// Adds the step that puts the first `limit` elements of `column` in `order`, and returns the array that gets them.
fn limited<T: bytemuck::Pod>(
    gpu: &Gpu,
    query: &mut Sequence,
    column: &Array<T>,
    order: &Array<u32>,
    limit: usize,
) -> Result<Array<T>> {
    let top = gpu.with_capacity(limit)?;
    query.add(Gatherer::<T>::new(gpu)?.gather(column, order, &top).count(limit))?;
    Ok(top)
}

/// Filters, joins, groups and orders two generated tables, and prints the first rows of the result.
#[derive(Parser)]
struct Options {
    /// The number of orders; there is a customer for every 16 of them
    #[arg(long, default_value_t = 200_000, value_parser = value_parser!(u32).range(1..=1 << 23))]
    orders: u32,
    /// The most rows to print
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u32).range(1..=MOST_GROUPS as i64))]
    limit: u32,
}

fn run(Options { orders, limit }: Options) -> Result<()> {
    let (orders, customers) = tables::generate(orders as usize);
    let rows = answer(&gpu::open()?, &orders, &customers, limit as usize)?;
    println!("{:<12} {:>4} {:>8} {:>14} {:>6}", "country", "year", "orders", "revenue", "rating");
    for &Row { country, year, orders, revenue, rating } in &rows {
        let (country, revenue) = (COUNTRIES[usize::from(country)], revenue as f64 / 100.0);
        println!("{country:<12} {year:>4} {orders:>8} {revenue:>14.2} {rating:>6.3}");
    }
    let expected = cpu::answer(&orders, &customers, limit as usize);
    ensure!(cpu::agree(&rows, &expected), "the CPU finds another result: {expected:?}");
    println!("the CPU agrees");
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Options::parse()))
}
