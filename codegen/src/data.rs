//! The items that are not code.

use std::mem::offset_of;

use cranelift_codegen::binemit::Reloc;
use rustc_hash::FxHashMap;
use silo_ir::{Global, Module, OrderedMap, StaticWord, Symbol};
use silo_runtime::abi;

use crate::build::Unit;
use crate::emit::{blocks, header};
use crate::item::{Column, Contents, Count, Data, Item, Message, Name, Reference, Routine};
use crate::types::TypeNumber;
use crate::{Error, Options, Result};

pub fn make(unit: &Unit<'_>, data: Data) -> Result<Item> {
    let contents = match data {
        Data::State => Contents::Zeros(size_of::<abi::State>()),
        // See `program`.
        Data::Program => return Ok(Item::new(Contents::Zeros(0), program_roots().to_vec())),
        Data::Global(name) => return global(unit, unit.module.globals.get(&name).ok_or(Error::Undefined(name))?),
        Data::OnceControl(_) => Contents::Zeros(size_of::<libc::pthread_once_t>()),
        Data::Text(text) => Contents::Constant([text.as_str().as_bytes(), &[0]].concat()),
        Data::Empty(class) => {
            let mut bytes = header::immortal(unit.types.number(class)?).to_le_bytes().to_vec();
            bytes.resize(unit.layouts.instance(class)?.size as usize, 0);
            Contents::Variable(bytes)
        }
        Data::TypeTests => Contents::Constant(unit.type_tests.table.clone()),
        Data::BlockDescriptor => {
            let words = [0, blocks::LITERAL_SIZE.into(), 0, 0].map(u64::to_le_bytes);
            let helpers = [(16, Count::Retain), (24, Count::Release)];
            let helpers = helpers.map(|(offset, count)| pointer(offset, Routine::BlockHelper(count), 0));
            return Ok(Item::new(Contents::Constant(words.concat()), helpers.to_vec()));
        }
        Data::Column(column) => return Ok(address_table(unit, column)),
    };
    Ok(Item::new(contents, Vec::new()))
}

fn global(unit: &Unit<'_>, global: &Global) -> Result<Item> {
    let size = unit.layouts.of(global.ty)?.stride() as usize;
    if global.initial.is_empty() {
        return Ok(Item::new(Contents::Zeros(size), Vec::new()));
    }
    let (mut bytes, mut references) = (Vec::new(), Vec::new());
    for &word in &global.initial {
        let (bits, target) = match word {
            StaticWord::Integer(value) => (value, None),
            StaticWord::Text(text) => (0, Some(Data::Text(text))),
            StaticWord::Address(name) => (0, Some(Data::Global(name))),
            StaticWord::Metatype(instance) => (unit.types.number(instance)?.0.into(), None),
        };
        references.extend(target.map(|target| pointer(bytes.len(), target, 0)));
        bytes.extend(bits.to_le_bytes());
    }
    bytes.resize(size, 0);
    Ok(Item::new(Contents::Variable(bytes), references))
}

/// The type that a column's first word is for.
pub fn column_start(unit: &Unit<'_>, column: Column) -> TypeNumber {
    match column {
        Column::Methods(column) => unit.methods.entries(column).first().map_or(unit.types.first(), |entry| entry.0),
        _ => unit.types.first(),
    }
}

fn address_table(unit: &Unit<'_>, column: Column) -> Item {
    let declarations = &unit.module.declarations;
    let allocated = unit.types.all().filter(|(_, _, usage)| usage.is_allocated);
    let entries: Vec<(TypeNumber, Name)> = match column {
        Column::Methods(column) => {
            unit.methods.entries(column).iter().map(|&(number, name)| (number, unit.routine(name).into())).collect()
        }
        Column::Job(job) => allocated.map(|(number, ty, _)| (number, Routine::Object(job, ty).into())).collect(),
        Column::Allocate => allocated
            .filter(|&(_, ty, _)| declarations.class(ty).is_some())
            .map(|(number, class, _)| (number, Routine::Allocate(class).into()))
            .collect(),
        Column::Name { qualified } => {
            let text = |ty| Data::Text(declarations.reflected_name(ty, qualified).into());
            unit.types.all().map(|(number, ty, _)| (number, text(ty).into())).collect()
        }
    };
    let start = column_start(unit, column);
    let references: Vec<_> =
        entries.into_iter().map(|(number, target)| pointer(usize::from(number.0 - start.0) * 8, target, 0)).collect();
    let size = references.last().map_or(0, |last| last.offset as usize) + 8;
    Item::new(Contents::Constant(vec![0; size]), references)
}

fn pointer(offset: usize, target: impl Into<Name>, addend: usize) -> Reference {
    Reference { offset: offset as u32, kind: Reloc::Abs8, target: target.into(), addend: addend as i64 }
}

fn program_roots() -> [Reference; 2] {
    [
        pointer(offset_of!(abi::Program, state), Data::State, 0),
        pointer(offset_of!(abi::Program, entry), Routine::Enter(Module::entry_name()), 0),
    ]
}

/// An [`abi::Program`], followed by its functions, its sites and its strings.
pub fn program(items: &OrderedMap<Name, Item>, options: Options) -> Item {
    let mut references = program_roots().to_vec();
    let (mut functions, mut sites, mut strings) = (Vec::new(), Vec::new(), Strings::default());
    for (&name, item) in items.iter().filter(|(_, item)| !item.sites.is_empty()) {
        let Contents::Code(code) = &item.contents else { continue };
        references.push(pointer(size_of::<abi::Program>() + functions.len(), name, 0));
        let first_site = sites.len() / size_of::<abi::Site>();
        functions.extend([0, code.len(), first_site, item.sites.len()].map(usize::to_le_bytes).as_flattened());
        for &(offset, site) in &item.sites {
            let message = match site.message {
                Some(Message::Fixed(text)) => strings.offset(text),
                Some(Message::Stored) | None => abi::Site::MESSAGE_IN_STATE,
            };
            let (file, line) = site.location.map_or((0, 0), |place| (strings.offset(place.file), place.line));
            sites.extend([offset, message, file, line].map(u32::to_le_bytes).as_flattened());
        }
    }

    let mut bytes = vec![0; size_of::<abi::Program>()];
    let mut set = |offset: usize, value: usize| bytes[offset..offset + 8].copy_from_slice(&value.to_le_bytes());
    set(offset_of!(abi::Program, reports_counts), options.count_rc.into());
    set(offset_of!(abi::Program, function_count), functions.len() / size_of::<abi::FunctionSites>());
    let tables = [
        (offset_of!(abi::Program, functions), functions),
        (offset_of!(abi::Program, sites), sites),
        (offset_of!(abi::Program, strings), strings.bytes),
    ];
    for (field, table) in tables {
        references.push(pointer(field, Data::Program, bytes.len()));
        bytes.extend(table);
    }
    Item::new(Contents::Constant(bytes), references)
}

#[derive(Default)]
struct Strings {
    bytes: Vec<u8>,
    offsets: FxHashMap<Symbol, u32>,
}

impl Strings {
    fn offset(&mut self, text: Symbol) -> u32 {
        *self.offsets.entry(text).or_insert_with(|| {
            let start = self.bytes.len();
            self.bytes.extend(text.as_str().bytes().chain([0]));
            start as u32
        })
    }
}
