//! Which heads each run-time type may have, so that a switch has a case only for those that can reach it.
//!
//! This is a control-flow analysis of types, without contexts: each generic parameter of each instance has one set of
//! heads, and so has each argument position of each head.

use silo_ir::{Declarations, OrderedMap, OrderedSet, Symbol, Type, TypeKind};

use super::representation::split_head;

/// A place that holds run-time types.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cell {
    /// Every head of the program.
    All,
    /// The types of objects and of what existentials hold, and those that are cast from or to.
    Dynamic,
    /// The types that are the values of metatypes.
    Metatypes,
    Only(Type),
    /// A generic parameter of a job.
    Param(usize, usize),
    /// One argument of every type that has a head.
    Argument(Type, usize),
    /// An associated type of each type in the cell at some position.
    Associated(usize, Symbol),
}

#[derive(Default)]
struct Contents {
    heads: OrderedSet<Type>,
    flows_to: OrderedSet<Cell>,
    /// The associated types that are taken of it.
    associated: OrderedSet<Symbol>,
}

pub struct Flow<'a> {
    formal: &'a Declarations,
    cells: OrderedMap<Cell, Contents>,
}

impl<'a> Flow<'a> {
    pub fn new(formal: &'a Declarations) -> Self {
        let mut flow = Self { formal, cells: OrderedMap::default() };
        flow.connect(Cell::Dynamic, Cell::Metatypes);
        flow
    }

    /// In the order in which they arrived.
    pub fn heads(&self, cell: Cell) -> impl ExactSizeIterator<Item = Type> {
        self.cells.get(&cell).map_or(indexmap::set::Slice::new(), |contents| contents.heads.as_slice()).iter().copied()
    }

    /// The cell of a type whose parameters have these cells. Its arguments flow to those of its head.
    pub fn cell_of(&mut self, ty: Type, params: &[Cell]) -> Cell {
        match *ty.kind() {
            TypeKind::Param(index) => params[index as usize],
            TypeKind::Member { base, name } => {
                let base = self.cell_of(base, params);
                let entry = self.cells.entry(base);
                let cell = Cell::Associated(entry.index(), name);
                if entry.or_default().associated.insert(name) {
                    self.heads(base).collect::<Vec<_>>().into_iter().for_each(|head| self.associate(head, name, cell));
                }
                cell
            }
            _ => {
                let (head, arguments) = split_head(ty, 0);
                for (position, argument) in arguments.into_iter().enumerate() {
                    let cell = self.cell_of(argument, params);
                    self.connect(cell, Cell::Argument(head, position));
                }
                self.add(Cell::Only(head), head);
                Cell::Only(head)
            }
        }
    }

    pub fn connect(&mut self, from: Cell, to: Cell) {
        if self.cells.entry(from).or_default().flows_to.insert(to) {
            self.heads(from).collect::<Vec<_>>().into_iter().for_each(|head| self.add(to, head));
        }
    }

    pub fn add(&mut self, cell: Cell, head: Type) {
        let mut pending = vec![cell];
        while let Some(cell) = pending.pop() {
            let entry = self.cells.entry(cell);
            let (position, contents) = (entry.index(), entry.or_default());
            if contents.heads.insert(head) {
                pending.extend(&contents.flows_to);
                for name in contents.associated.clone() {
                    self.associate(head, name, Cell::Associated(position, name));
                }
            }
        }
    }

    fn associate(&mut self, head: Type, name: Symbol, to: Cell) {
        let associated = self.formal.substitute(head.member(name), &[]);
        if associated != head.member(name) {
            let from = self.cell_of(associated, &arguments_of(head));
            self.connect(from, to);
        }
    }
}

pub fn arguments_of(head: Type) -> Vec<Cell> {
    (0..split_head(head, 0).1.len()).map(|position| Cell::Argument(head, position)).collect()
}
