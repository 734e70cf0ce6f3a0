//! Compares groups, totals, joins and sorts of tables with plain CPU references.

mod arguments;
mod groups;
mod joins;
mod sorts;
mod table;
mod totals;
