//! Gives a program's items their addresses: in an object file, an executable or this process.

mod debug;
mod foreign;
mod jit;
mod link;
mod symbols;

use std::path::PathBuf;

use cranelift_module::{DataDescription, FuncOrDataId, Linkage, Module, ModuleError, ModuleReloc, ModuleRelocTarget};
use cranelift_object::{ObjectBuilder, ObjectModule};
use rustc_hash::FxHashMap;

pub use self::foreign::ForeignFunction;
pub use self::symbols::Symbols;
use crate::item::{Contents, Item, Name};
use crate::polish::placement::{CODE_ALIGNMENT, LINE_BYTES};
use crate::{Error, Program, Result};

const DATA_ALIGNMENT: u64 = 8;

/// The C code that a program calls, besides the C library.
#[derive(Clone, Debug, Default)]
pub struct Libraries {
    /// Object files, archives and shared libraries.
    pub files: Vec<PathBuf>,
    /// As for `-l`.
    pub names: Vec<String>,
    /// As for `-L`.
    pub directories: Vec<PathBuf>,
}

impl Libraries {
    /// A file that only a linker can make use of.
    fn static_file(&self) -> Option<&PathBuf> {
        self.files.iter().find(|file| file.extension().is_some_and(|it| it == "o" || it == "a"))
    }
}

impl From<ModuleError> for Error {
    fn from(error: ModuleError) -> Self {
        Self::Internal(error.to_string())
    }
}

impl Program {
    /// A relocatable object file, which needs the runtime's.
    pub fn object(&self) -> Result<Vec<u8>> {
        let builder = ObjectBuilder::new(self.isa.clone(), "silo", cranelift_module::default_libcall_names())?;
        let mut module = ObjectModule::new(builder);
        let ids = self.define(&mut module, |_| Ok(None))?;
        let mut product = module.finish();
        debug::add_to(&mut product, self, &ids)?;
        product.emit().map_err(|error| Error::Internal(error.to_string()))
    }

    /// Adds every item to a module, and gives their ids in order. `import` may supply the code of an import.
    fn define(
        &self,
        module: &mut impl Module,
        import: impl Fn(Name) -> Result<Option<Vec<u8>>>,
    ) -> Result<Vec<FuncOrDataId>> {
        let mut uses_of_spelling = FxHashMap::default();
        let (mut ids, mut stubs) = (Vec::new(), Vec::new());
        for (&name, item) in &self.items {
            let stub = if let Contents::Imported = item.contents { import(name)? } else { None };
            let (spelling, linkage) = match item.contents {
                Contents::Imported if stub.is_none() => (name.to_string(), Linkage::Import),
                _ if item.is_exported => (name.to_string(), Linkage::Export),
                _ => (local_spelling(name, &mut uses_of_spelling), Linkage::Local),
            };
            ids.push(match item.contents {
                // Only Cranelift's verifier would read the signature.
                Contents::Imported | Contents::Code(_) => {
                    FuncOrDataId::Func(module.declare_function(&spelling, linkage, &module.make_signature())?)
                }
                Contents::Constant(_) => FuncOrDataId::Data(module.declare_data(&spelling, linkage, false, false)?),
                Contents::Variable(_) | Contents::Zeros(_) => {
                    FuncOrDataId::Data(module.declare_data(&spelling, linkage, true, false)?)
                }
            });
            stubs.push(stub);
        }
        let target = |name| self.items.get_index_of(&name).map(|index| ModuleRelocTarget::from(ids[index]));
        for ((item, &id), stub) in self.items.values().zip(&ids).zip(&stubs) {
            let relocations = item.references.iter().filter_map(|reference| {
                let name = target(reference.target)?;
                Some(ModuleReloc { offset: reference.offset, kind: reference.kind, name, addend: reference.addend })
            });
            let relocations: Vec<_> = relocations.collect();
            match (id, &item.contents, stub) {
                (FuncOrDataId::Func(id), Contents::Code(code), _) | (FuncOrDataId::Func(id), _, Some(code)) => {
                    let alignment = pad_for(module, item)?;
                    module.define_function_bytes(id, alignment.into(), code, &relocations)?;
                }
                (FuncOrDataId::Func(_), ..) => {}
                (FuncOrDataId::Data(id), ..) => module.define_data(id, &describe(item, relocations))?,
            }
        }
        Ok(ids)
    }
}

/// Pads the code so far, if an item is best begun within a cache line, and gives the alignment that it then needs.
fn pad_for(module: &mut impl Module, item: &Item) -> Result<u32> {
    Ok(match item.offset_in_line {
        None => LINE_BYTES / 2,
        Some(0) => LINE_BYTES,
        Some(offset) => {
            let padding = module.declare_anonymous_function(&module.make_signature())?;
            module.define_function_bytes(padding, LINE_BYTES.into(), &vec![0; offset as usize], &[])?;
            CODE_ALIGNMENT
        }
    })
}

/// A name that no C identifier and no other item has. Profilers show it, so it gets a number only if it needs one.
fn local_spelling(name: Name, uses: &mut FxHashMap<String, u32>) -> String {
    let text = name.to_string().replace(['\0', '\''], "");
    let count = *uses.entry(text.clone()).and_modify(|count| *count += 1).or_insert(1);
    let is_identifier = text.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if count > 1 || is_identifier { format!("{text}'{count}") } else { text }
}

fn describe(item: &Item, relocations: Vec<ModuleReloc>) -> DataDescription {
    let mut data = DataDescription::new();
    data.set_align(DATA_ALIGNMENT);
    match &item.contents {
        Contents::Constant(bytes) | Contents::Variable(bytes) => data.define(bytes[..].into()),
        &Contents::Zeros(size) => data.define_zeroinit(size),
        Contents::Imported | Contents::Code(_) => {}
    }
    for ModuleReloc { offset, name, addend, .. } in relocations {
        let target = data.import_global_value(name);
        data.write_data_addr(offset, target, addend);
    }
    data
}
