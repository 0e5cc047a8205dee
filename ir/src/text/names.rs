//! The names that values and blocks are printed with.

use std::fmt::{self, Display, Formatter};

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashSet;

use crate::{Block, Function, Symbol, Value};

/// The author's names where there are any, and otherwise numbers in the order of the text.
pub struct Names {
    values: SecondaryMap<Value, Name>,
    blocks: SecondaryMap<Block, Name>,
}

#[derive(Clone, Copy, Default)]
enum Name {
    /// What the function refers to but no longer holds.
    #[default]
    Missing,
    Undef,
    Written(Symbol),
    Number(u32),
}

struct Spelled {
    sigil: &'static str,
    number_prefix: &'static str,
    name: Name,
}

impl Names {
    pub fn of(func: &Function) -> Self {
        let is_written = func.written.is_from_text;
        let mut used = SecondaryMap::<Value, bool>::with_capacity(func.value_capacity());
        let mut undefs = Vec::new();
        for inst in func.all_insts() {
            func[inst].instruction.for_each_operand(|value| {
                used[value] = true;
                undefs.extend((func[value].definition == crate::Definition::Undef).then_some(value));
            });
        }

        let mut defined = Vec::with_capacity(func.value_capacity());
        for &block in &func.block_order {
            defined.extend(func.params(block));
            for results in func.insts(block).map(|inst| &func[inst].results) {
                // An author may leave results unnamed.
                if !is_written || results.iter().any(|&value| used[value] || func.written.values[value].is_some()) {
                    defined.extend(results);
                }
            }
        }
        let mut values = assign(&defined, &func.written.values, "");
        undefs.into_iter().for_each(|value| values[value] = Name::Undef);
        Self { values, blocks: assign(&func.block_order, &func.written.blocks, "bb") }
    }

    /// With its `%`.
    pub fn value(&self, value: Value) -> impl Display + use<> {
        Spelled { sigil: "%", number_prefix: "", name: self.values[value] }
    }

    pub fn block(&self, block: Block) -> impl Display + use<> {
        Spelled { sigil: "", number_prefix: "bb", name: self.blocks[block] }
    }

    pub(super) fn is_named(&self, value: Value) -> bool {
        !matches!(self.values[value], Name::Missing)
    }
}

fn assign<K: EntityRef>(keys: &[K], written: &SecondaryMap<K, Option<Symbol>>, prefix: &str) -> SecondaryMap<K, Name> {
    let mut taken = None;
    let find_taken = || -> FxHashSet<u32> {
        written.values().flatten().filter_map(|name| name.as_str().strip_prefix(prefix)?.parse().ok()).collect()
    };
    let mut names = SecondaryMap::with_capacity(keys.len());
    let mut next = 0;
    for &key in keys {
        names[key] = written[key].map(Name::Written).unwrap_or_else(|| {
            while taken.get_or_insert_with(find_taken).contains(&next) {
                next += 1;
            }
            next += 1;
            Name::Number(next - 1)
        });
    }
    names
}

impl Display for Spelled {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.name {
            Name::Undef => f.write_str("undef"),
            Name::Missing => write!(f, "{}<removed>", self.sigil),
            Name::Written(name) => f.write_str(self.sigil).and_then(|()| f.write_str(name.as_str())),
            Name::Number(number) => write!(f, "{}{}{number}", self.sigil, self.number_prefix),
        }
    }
}
