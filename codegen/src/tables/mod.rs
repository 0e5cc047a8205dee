//! Lays out the tables that are indexed by the number of a type.

mod methods;
mod type_tests;

pub use methods::MethodTables;
pub use type_tests::{Probe, TypeTestLayout, TypeTests, tested_type};

use crate::types::TypeNumber;

/// Sets that have no type in common may share a column. Gives each set its column, as a greedy colouring of the graph
/// of their conflicts: the largest sets choose first, and take the first column that `suits` them and has room.
fn colour(sets: &[Vec<TypeNumber>], suits: impl Fn(&Column, &[TypeNumber]) -> bool) -> (Vec<usize>, Vec<Column>) {
    let mut order: Vec<_> = (0..sets.len()).collect();
    order.sort_by_key(|&set| std::cmp::Reverse(sets[set].len()));
    let (mut colours, mut columns) = (vec![0; sets.len()], Vec::<Column>::new());
    for set in order {
        let members = &sets[set];
        let fits = |column: &Column| suits(column, members) && !members.iter().any(|ty| column.contains_key(ty));
        colours[set] = columns.iter().position(fits).unwrap_or(columns.len());
        columns.resize_with(columns.len().max(colours[set] + 1), Column::new);
        columns[colours[set]].extend(members.iter().map(|&ty| (ty, set)));
    }
    (colours, columns)
}

/// For each type that has an entry, the set that it is for.
type Column = std::collections::BTreeMap<TypeNumber, usize>;
