//! Method and witness tables: a column of addresses for each selector, from the first type that has it to the last.
//!
//! The subclasses of a class have neighbouring numbers, so its columns are full. A protocol's have holes, and colouring
//! puts other selectors into those.

use silo_ir::{Module, OrderedMap, Symbol};

use super::{Column, colour};
use crate::types::{TypeNumber, Types};

pub struct MethodTables {
    column_of: OrderedMap<Symbol, usize>,
    /// Each by rising number.
    columns: Vec<Vec<(TypeNumber, Symbol)>>,
}

impl MethodTables {
    pub fn new(module: &Module, types: &Types) -> Self {
        let mut methods = OrderedMap::<Symbol, OrderedMap<TypeNumber, Symbol>>::default();
        for (number, ty, _) in types.all() {
            let tables = module.declarations.ancestry(ty).filter_map(|owner| module.vtables.get(&owner));
            for (&selector, &function) in tables.flat_map(|table| &table.methods) {
                methods.entry(selector).or_default().entry(number).or_insert(function);
            }
        }
        let sets: Vec<Vec<_>> = methods.values().map(|entries| entries.keys().copied().collect()).collect();
        // Sharing saves room only if the two ranges overlap.
        let overlaps = |column: &Column, set: &[TypeNumber]| {
            column.keys().next() < set.last() && set.first() < column.keys().next_back()
        };
        let (colours, columns) = colour(&sets, overlaps);
        let entries = |column: Column| column.into_iter().map(|(ty, selector)| (ty, methods[selector][&ty])).collect();
        Self {
            column_of: methods.keys().copied().zip(colours).collect(),
            columns: columns.into_iter().map(entries).collect(),
        }
    }

    /// A selector that no type has gets an empty column, which no running program can look into.
    pub fn column_of(&self, selector: Symbol) -> usize {
        self.column_of.get(&selector).copied().unwrap_or(self.columns.len())
    }

    pub fn entries(&self, column: usize) -> &[(TypeNumber, Symbol)] {
        self.columns.get(column).map_or(&[], Vec::as_slice)
    }
}
