//! How large a compiled program is.

use silo_ir::OrderedMap;

use crate::item::{Column, Contents, Data, Item, Name};
use crate::tables::TypeTests;

/// Without the runtime.
#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    /// The generated ones, such as destructors, included.
    pub functions: usize,
    pub code_bytes: usize,
    pub method_tables: TableSize,
    pub type_test_table: TableSize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TableSize {
    pub bytes: usize,
    /// How many of those lie in holes.
    pub unused_bytes: usize,
}

impl Statistics {
    pub(crate) fn new(items: &OrderedMap<Name, Item>, type_tests: &TypeTests) -> Self {
        let mut statistics = Self::default();
        for (name, item) in items {
            match (name, &item.contents) {
                (_, Contents::Code(code)) => {
                    statistics.functions += 1;
                    statistics.code_bytes += code.len();
                }
                (Name::Data(Data::Column(Column::Methods(_))), Contents::Constant(column)) => {
                    statistics.method_tables.bytes += column.len();
                    statistics.method_tables.unused_bytes += column.len() - item.references.len() * 8;
                }
                (Name::Data(Data::TypeTests), Contents::Constant(table)) => {
                    statistics.type_test_table =
                        TableSize { bytes: table.len(), unused_bytes: type_tests.unused_bytes };
                }
                _ => {}
            }
        }
        statistics
    }
}
