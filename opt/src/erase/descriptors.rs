//! The static data of an erased program: a descriptor for each type that it names, and a table for each head.
//!
//! A head's table is the vtable of a class without instances, whose metatype the descriptor holds. So witness tables
//! are coloured, conformances are tested and lone witnesses are called directly, all as in a specialised program.

use silo_ir::{
    Class, Conformance, Declarations, Global, Module, Nominal, NominalKind, OrderedMap, OrderedSet, Protocol,
    StaticWord, Symbol, Type, TypeClass, TypeList, sym,
};

use super::representation::split_head;
use crate::instantiate::Names;

/// A head applied to the first of its arguments.
type Application = (Type, TypeList);

pub struct Descriptors<'a> {
    formal: &'a Declarations,
    /// The class for each head, and for each exact type that has primitives. A head's position is its number.
    tables: OrderedMap<Type, Type>,
    /// The name of each global. A node comes after those that it is made of.
    nodes: OrderedMap<Application, Symbol>,
    tested_protocols: OrderedSet<Symbol>,
    names: Names,
}

pub fn descriptor_type() -> Type {
    Type::nominal(sym!("_ErasedType"), [])
}

/// The superclass of all tables, which has the entries that are the same for most types.
pub fn root_table() -> Type {
    Type::nominal(sym!("_ErasedTable"), [])
}

impl<'a> Descriptors<'a> {
    pub fn new(formal: &'a Declarations) -> Self {
        let (tables, nodes, tested_protocols, names) = Default::default();
        Self { formal, tables, nodes, tested_protocols, names }
    }

    pub fn heads(&self) -> impl Iterator<Item = Type> {
        self.tables.keys().copied().filter(|&ty| split_head(ty, 0).0 == ty)
    }

    /// For a head or a concrete type.
    pub fn table(&mut self, owner: Type) -> Type {
        if let Some(&known) = self.tables.get(&owner) {
            return known;
        }
        if let Some(parent) = self.parent(owner) {
            self.table(parent);
        }
        let spelling = split_head(owner, 0).0.to_string();
        let letters: String = spelling.chars().take_while(|&it| it.is_ascii_alphanumeric() || it == '_').collect();
        let class = Type::nominal(format!("_Table{}{letters}", self.tables.len()).into(), []);
        self.tables.insert(owner, class);
        class
    }

    /// The head whose entries a table inherits.
    fn parent(&self, owner: Type) -> Option<Type> {
        let head = split_head(owner, 0).0;
        if head == owner { Some(split_head(self.formal.superclass(owner)?, 0).0) } else { Some(head) }
    }

    pub fn head_number(&mut self, head: Type) -> i64 {
        self.table(head);
        self.tables.get_index_of(&head).expect("the head has a table") as i64
    }

    /// The existential that the tables of a protocol's conformers may be cast to.
    pub fn conformers(&mut self, protocol: Symbol) -> Type {
        self.tested_protocols.insert(protocol);
        Type::existential([protocol])
    }

    /// The global for a head applied to the first of its arguments, which are concrete.
    pub fn node(&mut self, head: Type, args: &[Type]) -> Symbol {
        if let Some(&known) = self.nodes.get(&(head, args.into())) {
            return known;
        }
        self.table(head);
        if let Some((&last, earlier)) = args.split_last() {
            self.node(head, earlier);
            self.concrete_node(last);
        }
        let applied = Some(head.replace_params(args)).filter(|ty| ty.size() <= MAX_NAMED_SIZE);
        let name = self.names.fresh(sym!("type"), &[applied.unwrap_or(head)]);
        self.nodes.insert((head, args.into()), name);
        name
    }

    pub fn concrete_node(&mut self, ty: Type) -> Symbol {
        let (head, args) = split_head(ty, 0);
        self.node(head, &args)
    }

    /// Adds the tables, and the descriptors that are `named` or that have tables of their own.
    pub fn add_to(mut self, module: &mut Module, named: impl Fn(Symbol) -> bool) {
        let exact: Vec<_> = self.tables.keys().copied().filter(|ty| ty.is_concrete()).collect();
        let mut kept: OrderedSet<_> = exact.into_iter().map(|ty| self.concrete_node(ty)).collect();
        for ((head, args), &name) in self.nodes.iter().rev() {
            if named(name) || kept.contains(&name) {
                kept.extend([name].into_iter().chain(self.parts(*head, args).into_iter().flatten()));
            }
        }
        for ((head, args), &name) in self.nodes.iter().filter(|(_, name)| kept.contains(*name)) {
            let mut initial = self.fixed_words(*head, args);
            let null = StaticWord::Integer(0);
            initial.extend(match self.parts(*head, args) {
                Some([function, argument]) => {
                    let uses = &mut module.globals[&argument].initial[USES];
                    let sibling = std::mem::replace(uses, StaticWord::Address(name));
                    [StaticWord::Address(function), StaticWord::Address(argument), null, sibling]
                }
                None => [null; 4],
            });
            module.globals.insert(name, Global { ty: descriptor_type(), is_let: false, initial });
        }
        self.declare_tables(&mut module.declarations);
    }

    /// The function and the argument of an application.
    fn parts(&self, head: Type, args: &[Type]) -> Option<[Symbol; 2]> {
        let (&last, earlier) = args.split_last()?;
        Some([self.nodes[&(head, earlier.into())], self.nodes[&split_head(last, 0)]])
    }

    /// The fields of `_ErasedType` that an application made at run time takes from its function.
    fn fixed_words(&self, head: Type, args: &[Type]) -> Vec<StaticWord> {
        let (number, _, of_head) = self.tables.get_full(&head).expect("a node's head has a table");
        let table = self.tables.get(&head.replace_params(args)).unwrap_or(of_head);
        let kind = if self.formal.tail_type(head).is_some() { TypeClass::Other } else { self.formal.type_class(head) };
        let names = [false, true].map(|qualified| {
            StaticWord::Text(name_pattern(self.formal.reflected_name(head, qualified), split_head(head, 0).1.len()))
        });
        let numbers = [number as i64, kind as i64].map(StaticWord::Integer);
        [&[StaticWord::Metatype(*table)][..], &numbers, &names].concat()
    }

    fn declare_tables(&self, declarations: &mut Declarations) {
        declarations.protocols.extend(self.tested_protocols.iter().map(|&protocol| (protocol, Protocol::default())));
        for (&owner, class) in &self.tables {
            let (name, _) = class.as_nominal().expect("a table is a class");
            let superclass = Some(self.parent(owner).map_or(root_table(), |parent| self.tables[&parent]));
            let kind = NominalKind::Class(Class { superclass, ..Class::default() });
            let (reflected_name, param_names, requirements) = (format!("main.{name}").into(), Vec::new(), Vec::new());
            declarations.nominals.insert(name, Nominal { reflected_name, param_names, requirements, kind });
            let met = self.tested_protocols.iter().filter(|&&it| self.formal.conformance(owner, it).is_some());
            declarations.conformances.extend(met.map(|&protocol| ((name, protocol), Conformance::default())));
        }
    }
}

/// The position of `_ErasedType.uses`.
const USES: usize = 7;
/// The global of a larger type is named after its head.
const MAX_NAMED_SIZE: u32 = 16;

/// Marks the places of a head's arguments in its name, as `runtime.sil` reads them.
fn name_pattern(mut name: String, arity: usize) -> Symbol {
    // The last comes first, so that no parameter's name is taken for the start of a longer one.
    for (number, index) in (1..=127_u8).zip((0..arity as u32).rev()) {
        name = name.replace(&Type::param(index).to_string(), &format!("\u{1}{}", char::from(number)));
    }
    name.into()
}
