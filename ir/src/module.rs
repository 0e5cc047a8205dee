//! A whole program or library.

use crate::text::WrittenModule;
use crate::{Declarations, Function, OrderedMap, Symbol, Type, sym};

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub dialect: Dialect,
    pub stage: Stage,
    pub declarations: Declarations,
    pub globals: OrderedMap<Symbol, Global>,
    /// Before instantiation there is one for each class, keyed by the class applied to its own parameters. After it
    /// there is one for each concrete type that exists at run time: allocated, wrapped in an existential or used as
    /// a metatype.
    pub vtables: OrderedMap<Type, VTable>,
    pub functions: OrderedMap<Symbol, Function>,
    pub written: WrittenModule,
}

/// Whose rules the module follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Swift's SIL, which `sil-opt` can read: passes add none of Silo's instructions.
    Swift,
    /// Opaque values, Silo's added instructions, and scalar structs as operands of builtins.
    #[default]
    Silo,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// As the front end emits it: generic, in ownership SSA.
    #[default]
    Raw,
    /// Instantiated, and still in ownership SSA.
    Canonical,
    /// With explicit retains and releases, as the back end takes it.
    Lowered,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub ty: Type,
    pub is_let: bool,
    /// What its first words hold when the program starts. The rest of it is zeros.
    pub initial: Vec<StaticWord>,
}

/// Eight bytes that are known before the program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StaticWord {
    Integer(i64),
    /// As `string_literal` gives it.
    Text(Symbol),
    /// The address of a global.
    Address(Symbol),
    /// The metatype of this type.
    Metatype(Type),
}

impl Global {
    /// Storage that the program initialises.
    pub fn zeroed(ty: Type, is_let: bool) -> Self {
        Self { ty, is_let, initial: Vec::new() }
    }
}

/// The methods that `class_method` finds for one dynamic type.
#[derive(Clone, Debug, Default)]
pub struct VTable {
    /// From selector to function; a class inherits those that it does not list. The function's generic parameters
    /// are those of the class and then the method's own. `self` is its last parameter, and may be typed as any class
    /// that the dynamic type inherits from, or as an existential that holds it.
    pub methods: OrderedMap<Symbol, Symbol>,
    /// This class's own `deinit` body, `(@guaranteed Self) -> ()`. When an object dies the bodies run from subclass
    /// to superclass, and then its fields are released, the root class's first.
    pub deinit: Option<Symbol>,
}

impl Module {
    /// The name of the entry point, `() -> ()`.
    pub fn entry_name() -> Symbol {
        sym!("main")
    }

    /// Whether this is a whole program, so that passes may use facts about all of it.
    pub fn is_closed(&self) -> bool {
        self.functions.get(&Self::entry_name()).is_some_and(Function::has_body)
    }

    /// Whether all the code that can run is here, and is concrete.
    pub fn is_whole(&self) -> bool {
        self.is_closed() && self.dialect == Dialect::Silo && self.stage > Stage::Raw
    }

    pub fn add_function(&mut self, function: Function) {
        self.functions.insert(function.name, function);
    }

    /// The function that a selector means for a dynamic type, with the type whose table has it.
    pub fn method(&self, dynamic: Type, selector: Symbol) -> Option<(Type, Symbol)> {
        self.declarations
            .ancestry(dynamic)
            .find_map(|owner| Some((owner, *self.vtable(owner)?.methods.get(&selector)?)))
    }

    /// The `deinit` bodies that an instance of a class runs, in order, each with the class that declares it.
    pub fn deinits(&self, class: Type) -> impl Iterator<Item = (Type, Symbol)> {
        self.declarations.ancestry(class).filter_map(|owner| Some((owner, self.vtable(owner)?.deinit?)))
    }

    /// The table of exactly this type, or else that of the generic class which it is an instance of.
    pub fn vtable(&self, ty: Type) -> Option<&VTable> {
        self.vtables.get(&ty).or_else(|| {
            let (name, args) = ty.as_nominal()?;
            self.vtables.get(&Type::nominal(name, (0..args.len() as u32).map(Type::param)))
        })
    }
}
