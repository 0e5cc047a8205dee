//! What the author of a `.sil` file wrote that has no bearing on its meaning, kept so that it prints as it was read.

use cranelift_entity::SecondaryMap;

use crate::{Block, Inst, Method, OrderedMap, OrderedSet, Symbol, Type, TypeList, Value};

/// Empty for a module that was not read from text.
#[derive(Clone, Debug, Default)]
pub struct WrittenModule {
    /// Instructions without a `loc` are located in this file, so its locations are not printed.
    pub(super) file: Option<Symbol>,
    /// The types and protocols that `import Swift` supplied.
    pub(super) imported: OrderedSet<Symbol>,
    /// Imports and Swift declarations. Only Swift's dialect keeps them: they say more there than Silo models.
    pub(super) declarations: Vec<String>,
    /// Likewise the vtables and witness tables, which Swift wants after the functions that they name.
    pub(super) tables: Vec<String>,
    /// The linkage of a function or a global, and those of its attributes that only Swift knows.
    pub(super) modifiers: OrderedMap<Symbol, String>,
    pub(super) spellings: Spellings,
}

/// Things that are one to Silo, but that Swift tells apart by how they are spelled.
#[derive(Clone, Debug, Default)]
pub(super) struct Spellings {
    /// For a box written `<T> { var T } <Int>`, its layout and its arguments.
    pub boxes: OrderedMap<Type, (String, TypeList)>,
    /// The Swift type that follows a method's name.
    pub methods: OrderedMap<Method, String>,
}

impl Spellings {
    pub fn merge(&mut self, other: Self) {
        self.boxes.extend(other.boxes);
        self.methods.extend(other.methods);
    }
}

/// Empty for a function that was not read from text.
#[derive(Clone, Debug, Default)]
pub struct WrittenBody {
    pub(super) is_from_text: bool,
    pub(super) values: SecondaryMap<Value, Option<Symbol>>,
    pub(super) blocks: SecondaryMap<Block, Option<Symbol>>,
    /// The `, let, name "x"` after an instruction.
    pub(super) variables: OrderedMap<Inst, String>,
}
