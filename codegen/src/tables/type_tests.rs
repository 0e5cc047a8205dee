//! Four ways to find whether a dynamic type is a subclass of a class, or conforms to some protocols.
//!
//! Each layout makes one table for the whole program, and a [`Probe`] of it for each type that is tested for.

use std::ops::Range;

use rayon::prelude::*;
use silo_ir::{Function, Instruction, Module, OrderedMap, OrderedSet, Type};

use super::colour;
use crate::types::{TypeNumber, Types};

/// Past this many comparisons, one load is faster.
const MOST_INTERVALS: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TypeTestLayout {
    /// Classes are numbered in preorder, so a test for one is a comparison. So is one for a protocol whose conformers
    /// lie close together. Any other gets a row of the matrix.
    #[default]
    Interval,
    /// Targets that no one type passes share a column, which holds the target that each type does pass (Vitek, Horspool
    /// and Krall, "Efficient type inclusion tests").
    Colour,
    /// Each type has a table of the targets that it passes, with a mask under which none collide (Ducournau, "Perfect
    /// hashing as an almost perfect subtype test"). Unlike there, a mask has only low bits.
    Hash,
    /// A bit for each target and type.
    Matrix,
}

/// Offsets are in bytes from the table's start, and `index` counts the types from the first.
#[derive(Clone, Debug)]
pub enum Probe {
    /// The type's number is in one of these.
    Intervals(Vec<Range<u16>>),
    /// Bit `index` of this row is set.
    Bit { row: usize },
    /// Word `index` of this column is `id`.
    Colour { column: usize, id: u32 },
    /// The table starts with two words for each type, the offset of its slots and its mask. Slot `id & mask` is `id`.
    Hash { id: u32 },
}

pub struct TypeTests {
    /// Of bits, or of 32-bit words.
    pub table: Vec<u8>,
    /// How many of its bytes are words that hold no target.
    pub unused_bytes: usize,
    probes: OrderedMap<Type, Probe>,
}

/// What the dynamic type of a value must be for the value to be a `target`. A metatype has its instances' number.
pub fn tested_type(value: Type, target: Type) -> Type {
    value.instance().and(target.instance()).unwrap_or(target)
}

impl TypeTests {
    pub fn new(module: &Module, types: &Types, layout: TypeTestLayout) -> Self {
        let functions: Vec<_> = module.functions.values().collect();
        let targets: Vec<_> = functions.par_iter().flat_map_iter(|func| targets_in(func)).collect();
        let targets: OrderedSet<_> = targets.into_iter().collect();
        let passing: Vec<_> = targets.iter().map(|&target| types.subtypes(module, target)).collect();

        let mut builder = Builder { first: types.first(), count: types.all().count(), table: Vec::new() };
        let probes = match layout {
            TypeTestLayout::Interval => passing.iter().map(|set| builder.intervals(set)).collect(),
            TypeTestLayout::Matrix => passing.iter().map(|set| builder.row(set)).collect(),
            TypeTestLayout::Colour => builder.columns(&passing),
            TypeTestLayout::Hash => builder.hash_tables(&passing),
        };
        let entries: usize = passing.iter().map(Vec::len).sum();
        let unused_bytes = match layout {
            TypeTestLayout::Interval | TypeTestLayout::Matrix => 0,
            TypeTestLayout::Colour => builder.table.len() - entries * 4,
            TypeTestLayout::Hash => builder.table.len() - entries * 4 - builder.count * 8,
        };
        Self { table: builder.table, unused_bytes, probes: targets.into_iter().zip(probes).collect() }
    }

    /// The target is one that the module tests for.
    pub fn probe(&self, target: Type) -> &Probe {
        &self.probes[&target]
    }
}

fn targets_in(func: &Function) -> impl Iterator<Item = Type> {
    func.all_insts().filter_map(|inst| match func[inst].instruction {
        Instruction::IsType { value, target }
        | Instruction::UnconditionalCheckedCast { value, to: target }
        | Instruction::CheckedCastBr { value, to: target, .. } => Some(tested_type(func[value].ty, target)),
        _ => None,
    })
}

/// Every set of types here is in rising order. A target's id is its position plus one, so that zero is none.
struct Builder {
    first: TypeNumber,
    count: usize,
    table: Vec<u8>,
}

impl Builder {
    fn index(&self, ty: TypeNumber) -> usize {
        usize::from(ty.0 - self.first.0)
    }

    /// Appends words, and gives their offset.
    fn add(&mut self, words: &[u32]) -> usize {
        let offset = self.table.len();
        self.table.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        offset
    }

    fn intervals(&mut self, set: &[TypeNumber]) -> Probe {
        let runs = set.chunk_by(|ty, next| ty.0 + 1 == next.0);
        let intervals: Vec<_> = runs.map(|run| run[0].0..run[0].0 + run.len() as u16).collect();
        if intervals.len() <= MOST_INTERVALS { Probe::Intervals(intervals) } else { self.row(set) }
    }

    fn row(&mut self, set: &[TypeNumber]) -> Probe {
        let mut words = vec![0; self.count.div_ceil(32)];
        set.iter().map(|&ty| self.index(ty)).for_each(|index| words[index / 32] |= 1 << (index % 32));
        Probe::Bit { row: self.add(&words) }
    }

    fn columns(&mut self, passing: &[Vec<TypeNumber>]) -> Vec<Probe> {
        let (colours, columns) = colour(passing, |_, _| true);
        let mut offsets = Vec::new();
        for column in columns {
            let mut words = vec![0; self.count];
            column.into_iter().for_each(|(ty, target)| words[self.index(ty)] = target as u32 + 1);
            offsets.push(self.add(&words));
        }
        colours.into_iter().zip(1..).map(|(colour, id)| Probe::Colour { column: offsets[colour], id }).collect()
    }

    fn hash_tables(&mut self, passing: &[Vec<TypeNumber>]) -> Vec<Probe> {
        let mut passed = vec![Vec::new(); self.count];
        for (set, id) in passing.iter().zip(1..) {
            set.iter().for_each(|&ty| passed[self.index(ty)].push(id));
        }
        let (mut headers, mut slots) = (Vec::new(), Vec::new());
        for table in passed.iter().map(|ids| perfect_table(ids)) {
            headers.extend([(self.count * 2 + slots.len()) as u32 * 4, table.len() as u32 - 1]);
            slots.extend(table);
        }
        self.add(&[headers, slots].concat());
        (1..=passing.len() as u32).map(|id| Probe::Hash { id }).collect()
    }
}

/// The smallest table whose size is a power of two, and in which the low bits of each id find it.
fn perfect_table(ids: &[u32]) -> Vec<u32> {
    let mut size = ids.len().next_power_of_two();
    loop {
        let mut slots = vec![0; size];
        if ids.iter().all(|&id| std::mem::replace(&mut slots[id as usize % size], id) == 0) {
            return slots;
        }
        size *= 2;
    }
}
