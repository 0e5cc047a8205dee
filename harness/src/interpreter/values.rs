//! Looks inside the bytes of a value.

use silo_ir::layout::{EnumLayout, LEAST_ADDRESS, Layout, Reference, Shape};

use super::memory::{Address, Memory};
use super::report::Checked;

/// The little-endian number in up to eight bytes.
#[inline]
pub fn number(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

pub fn case_of(cases: &EnumLayout, bytes: &[u8]) -> u32 {
    cases.case(|part| number(&bytes[part.offset as usize..part.end() as usize]))
}

fn payload_of<'a>(cases: &'a EnumLayout, bytes: &[u8]) -> Option<&'a Layout> {
    cases.payloads.get(case_of(cases, bytes) as usize)?.as_deref()
}

/// A reference that a value holds.
#[derive(Clone, Copy)]
pub struct Held {
    pub object: Address,
    pub is_weak: bool,
}

impl Held {
    #[inline]
    pub fn within(word: u64, reference: Reference) -> Option<Self> {
        let object = word & reference.mask;
        let is_absent = reference.may_be_absent && (object as i64) < LEAST_ADDRESS as i64;
        (!is_absent).then_some(Self { object, is_weak: reference.is_weak })
    }
}

/// Appends the references in a value, first to last.
pub fn collect_references(layout: &Layout, bytes: &[u8], found: &mut Vec<Held>) {
    if layout.is_trivial() {
        return;
    }
    if let Some(reference) = layout.as_reference() {
        return found.extend(Held::within(number(&bytes[..8]), reference));
    }
    for member in layout.members() {
        collect_references(&member.layout, &bytes[member.offset as usize..], found);
    }
    if let Some(payload) = layout.as_enum().and_then(|cases| payload_of(cases, bytes)) {
        collect_references(payload, bytes, found);
    }
}

impl Memory {
    /// Reads a value, all of which but its padding must be initialised.
    pub fn read_value(&self, address: Address, layout: &Layout) -> Checked<&[u8]> {
        self.read(address, layout.size.into()).or_else(|fault| {
            let bytes = self.read_loosely(address, layout.size.into())?;
            match &layout.shape {
                Shape::Scalar(_) | Shape::Reference(_) => return Err(fault),
                Shape::Aggregate(members) => {
                    for member in members {
                        self.read_value(address + u64::from(member.offset), &member.layout)?;
                    }
                }
                Shape::Enum(cases) => {
                    if let Some((marker, _)) = cases.marker(case_of(cases, bytes)) {
                        self.read(address + u64::from(marker.offset), marker.size().into())?;
                    }
                    if let Some(payload) = payload_of(cases, bytes) {
                        self.read_value(address, payload)?;
                    }
                }
            }
            Ok(bytes)
        })
    }

    /// Appends the references in the value at an address.
    pub fn collect_references(&self, address: Address, layout: &Layout, found: &mut Vec<Held>) -> Checked {
        if !layout.is_trivial() {
            collect_references(layout, self.read_value(address, layout)?, found);
        }
        Ok(())
    }
}
