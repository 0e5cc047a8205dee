//! DWARF line tables, so that a debugger or a profiler shows the user's lines and function names.

use std::path::Path;

use cranelift_codegen::gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, Range, RangeList, RelocateWriter,
    Relocation, RelocationTarget, Sections,
};
use cranelift_codegen::gimli::{self, Encoding, Format, LineEncoding, LittleEndian};
use cranelift_module::FuncOrDataId;
use cranelift_object::ObjectProduct;
use cranelift_object::object::{self, RelocationEncoding, RelocationFlags, RelocationKind, SectionKind};
use rustc_hash::FxHashMap;

use crate::item::Contents;
use crate::{Error, Program, Result};

const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 4 };

#[derive(Clone)]
struct Section {
    bytes: EndianVec<LittleEndian>,
    /// A symbol is the index of an item.
    relocations: Vec<Relocation>,
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

fn internal(error: impl ToString) -> Error {
    Error::Internal(error.to_string())
}

/// Adds nothing if no item has lines.
pub fn add_to(product: &mut ObjectProduct, program: &Program, ids: &[FuncOrDataId]) -> Result<()> {
    let Some(mut dwarf) = describe(program) else { return Ok(()) };
    let mut sections = Sections::new(Section { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
    dwarf.write(&mut sections).map_err(internal)?;

    let mut added = FxHashMap::default();
    sections.for_each(|id, section| {
        if !section.bytes.slice().is_empty() {
            let new = product.object.add_section(Vec::new(), id.name().into(), SectionKind::Debug);
            product.object.append_section_data(new, section.bytes.slice(), 1);
            added.insert(id, new);
        }
        Ok::<_, Error>(())
    })?;
    sections.for_each(|id, section| {
        section.relocations.iter().try_for_each(|relocation| {
            let symbol = match relocation.target {
                RelocationTarget::Section(target) => product.object.section_symbol(added[&target]),
                RelocationTarget::Symbol(index) => match ids[index] {
                    FuncOrDataId::Func(function) => product.function_symbol(function),
                    FuncOrDataId::Data(data) => product.data_symbol(data),
                },
            };
            let (kind, encoding) = (RelocationKind::Absolute, RelocationEncoding::Generic);
            let flags = RelocationFlags::Generic { kind, encoding, size: relocation.size * 8 };
            let (offset, addend) = (relocation.offset as u64, relocation.addend);
            let relocation = object::write::Relocation { offset, symbol, addend, flags };
            product.object.add_relocation(added[&id], relocation).map_err(internal)
        })
    })
}

fn describe(program: &Program) -> Option<DwarfUnit> {
    let text = |text: &str| LineString::String(text.into());
    let first_file = program.items.values().find_map(|item| item.lines.first())?.1.file;
    let folder = std::env::current_dir().unwrap_or_else(|_| Path::new(".").into()).to_string_lossy().into_owned();
    let mut lines =
        LineProgram::new(ENCODING, LineEncoding::default(), text(&folder), None, text(first_file.as_str()), None);
    let (mut dwarf, mut ranges) = (DwarfUnit::new(ENCODING), Vec::new());
    let root = dwarf.unit.root();

    for (symbol, (name, item)) in program.items.iter().enumerate().filter(|(_, (_, item))| !item.lines.is_empty()) {
        let Contents::Code(code) = &item.contents else { continue };
        let (begin, length) = (Address::Symbol { symbol, addend: 0 }, code.len() as u64);
        lines.begin_sequence(Some(begin));
        // The prologue counts as part of the first line.
        for &(offset, location) in [(0, item.lines[0].1)].iter().chain(&item.lines) {
            let file = lines.add_file(text(location.file.as_str()), lines.default_directory(), None);
            let row = lines.row();
            (row.address_offset, row.file, row.line) = (offset.into(), file, location.line.into());
            lines.generate_row();
        }
        lines.end_sequence(length);
        ranges.push(Range::StartLength { begin, length });

        let function = dwarf.unit.add(root, gimli::DW_TAG_subprogram);
        let function = dwarf.unit.get_mut(function);
        function.set(gimli::DW_AT_name, AttributeValue::String(name.to_string().replace('\0', "").into()));
        function.set(gimli::DW_AT_low_pc, AttributeValue::Address(begin));
        function.set(gimli::DW_AT_high_pc, AttributeValue::Udata(length));
    }

    dwarf.unit.line_program = lines;
    let ranges = dwarf.unit.ranges.add(RangeList(ranges));
    let unit = dwarf.unit.get_mut(root);
    unit.set(gimli::DW_AT_producer, AttributeValue::String("silo".into()));
    unit.set(gimli::DW_AT_name, AttributeValue::String(first_file.as_str().into()));
    unit.set(gimli::DW_AT_comp_dir, AttributeValue::String(folder.into()));
    unit.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
    unit.set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    Some(dwarf)
}
