//! Packs an enum's case and payload into as few bits as it can.
//!
//! A payload always starts at offset 0. One of no size counts as no payload.

use std::sync::Arc;

use smallvec::smallvec;

use super::{Layout, MOST_PARTS, Niche, Part, Parts, Reference, Shape};
use crate::{Scalar, Type};

/// Objects are aligned to eight bytes, which leaves the three low bits of a pointer for a tag.
const LOW_TAGS: u64 = 8;
/// Addresses have 48 bits. The sign bit stays clear.
const HIGH_TAG_SHIFT: u32 = 48;
const HIGH_TAGS: u64 = 1 << 15;

#[derive(Clone, Debug)]
pub struct EnumLayout {
    /// One entry for each case.
    pub payloads: Vec<Option<Arc<Layout>>>,
    pub encoding: Encoding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// There is at most one case, so the value is its payload.
    Single,
    /// Only the case `full` has a payload. The others, in order, are the numbers from `first` up in `part`, which
    /// that payload never holds. So an optional reference is a nullable pointer.
    Niche { full: u32, part: Part, first: u64 },
    /// Every payload is one pointer, and the case is `word >> shift & mask`. Without a payload the pointer is null.
    PointerTag { shift: u32, mask: u64 },
    /// The case is in `part`, after the payloads.
    Tag { part: Part },
}

impl EnumLayout {
    /// The part that tells the cases apart, and the bits that `case` sets in it. The payload of a case that sets
    /// none is stored as it is.
    pub fn marker(&self, case: u32) -> Option<(Part, u64)> {
        match self.encoding {
            Encoding::Single => None,
            Encoding::Niche { full, .. } if case == full => None,
            Encoding::Niche { full, part, first } => Some((part, first + u64::from(case - u32::from(case > full)))),
            Encoding::PointerTag { shift, .. } => Some((Part::word(0), u64::from(case) << shift)),
            Encoding::Tag { part } => Some((part, case.into())),
        }
    }

    /// The case of a value whose parts `read` gives as unsigned numbers.
    pub fn case(&self, read: impl FnOnce(Part) -> u64) -> u32 {
        match self.encoding {
            Encoding::Single => 0,
            Encoding::Niche { full, part, first } => match read(part).wrapping_sub(first) {
                empty if empty < self.payloads.len() as u64 - 1 => empty as u32 + u32::from(empty as u32 >= full),
                _ => full,
            },
            Encoding::PointerTag { shift, mask } => (read(Part::word(0)) >> shift & mask) as u32,
            Encoding::Tag { part } => read(part) as u32,
        }
    }

    pub(super) fn as_reference(&self) -> Option<Reference> {
        let mut references = sized(&self.payloads).map(|(_, payload)| payload.as_reference());
        let first = references.next()??;
        match self.encoding {
            Encoding::Single => Some(first),
            Encoding::Niche { .. } => Some(Reference { may_be_absent: true, ..first }),
            Encoding::PointerTag { shift, mask } => {
                let is_uniform = references.all(|other| other.is_some_and(|other| other.referent == first.referent));
                Some(Reference {
                    is_weak: false,
                    mask: !(mask << shift),
                    may_be_absent: sized(&self.payloads).count() < self.payloads.len(),
                    referent: first.referent.filter(|_| is_uniform),
                })
            }
            Encoding::Tag { .. } => None,
        }
    }
}

fn sized(payloads: &[Option<Arc<Layout>>]) -> impl Iterator<Item = (u32, &Layout)> {
    (0..).zip(payloads).filter_map(|(case, payload)| Some((case, payload.as_deref().filter(|it| it.size > 0)?)))
}

pub(super) fn layout(ty: Type, payloads: Vec<Option<Arc<Layout>>>) -> Layout {
    let cases = payloads.len() as u64;
    let sized: Vec<_> = sized(&payloads).collect();
    let references = sized.iter().fold(0u32, |sum, (_, payload)| sum.saturating_add(payload.references));
    let Storage { encoding, size, align, parts, niche } = match sized[..] {
        [] if cases <= 1 => {
            Storage { encoding: Encoding::Single, size: 0, align: 1, parts: Some(smallvec![]), niche: None }
        }
        [(_, only)] if cases == 1 => Storage::within(only, Encoding::Single, only.niche),
        [(full, only @ &Layout { niche: Some(niche), .. })] if cases - 1 <= niche.count => {
            let encoding = Encoding::Niche { full, part: niche.part, first: niche.first };
            Storage::within(only, encoding, niche.after(cases - 1))
        }
        [(_, first), ..] if cases <= HIGH_TAGS && sized.iter().all(|(_, payload)| is_plain_pointer(payload)) => {
            let (shift, tags) = if cases <= LOW_TAGS { (0, LOW_TAGS) } else { (HIGH_TAG_SHIFT, HIGH_TAGS) };
            let encoding = Encoding::PointerTag { shift, mask: tags - 1 };
            Storage::within(first, encoding, Some(Niche::below_addresses(LOW_TAGS)))
        }
        _ => Storage::tagged(&sized, cases),
    };
    Layout { ty, size, align, parts, references, shape: Shape::Enum(EnumLayout { payloads, encoding }), niche }
}

fn is_plain_pointer(payload: &Layout) -> bool {
    matches!(payload.as_reference(), Some(Reference { is_weak: false, mask: u64::MAX, may_be_absent: false, .. }))
}

struct Storage {
    encoding: Encoding,
    size: u32,
    align: u32,
    parts: Option<Parts>,
    niche: Option<Niche>,
}

impl Storage {
    fn within(payload: &Layout, encoding: Encoding, niche: Option<Niche>) -> Self {
        Self { encoding, size: payload.size, align: payload.align, parts: payload.parts.clone(), niche }
    }

    fn tagged(payloads: &[(u32, &Layout)], cases: u64) -> Self {
        let (size, align, parts) = match payloads {
            [] => (0, 1, Some(Parts::new())),
            [(_, only)] => (only.size, only.align, only.parts.clone()),
            _ => overlay(payloads),
        };
        let bits = [8, 16].into_iter().find(|bits| cases <= 1 << bits).unwrap_or(32);
        let tag_size = u32::from(bits / 8);
        let part = Part { offset: size.next_multiple_of(tag_size), scalar: Scalar::Int(bits) };
        let parts = parts.filter(|parts| parts.len() < MOST_PARTS).map(|mut parts| {
            parts.push(part);
            parts
        });
        let niche = Niche { part, first: 0, count: 1 << bits }.after(cases);
        Self { encoding: Encoding::Tag { part }, size: part.end(), align: align.max(tag_size), parts, niche }
    }
}

/// The size, alignment and parts of room for any one of the payloads: whole words, or a single smaller integer.
fn overlay(payloads: &[(u32, &Layout)]) -> (u32, u32, Option<Parts>) {
    let largest = payloads.iter().map(|(_, payload)| payload.size).max().unwrap_or(0);
    let unit = largest.next_power_of_two().min(8);
    let size = largest.next_multiple_of(unit);
    let all_parts: Option<Vec<_>> = payloads.iter().map(|(_, payload)| payload.parts.as_ref()).collect();
    let parts = all_parts.map(|all_parts| {
        let part_at = |offset| {
            let float = Part { offset, scalar: Scalar::Float(unit as u8 * 8) };
            let overlaps = |part: &&Part| part.offset < float.end() && offset < part.end();
            let is_float = all_parts.iter().copied().flatten().filter(overlaps).all(|part| *part == float);
            if is_float { float } else { Part { offset, scalar: Scalar::Int(unit as u8 * 8) } }
        };
        (0..size).step_by(unit as usize).map(part_at).collect()
    });
    (size, unit, parts)
}
