//! Heap objects: a one-word header, and then fields as in a struct.

use std::sync::Arc;

use super::{Layout, LayoutError, Layouts, Member};
use crate::Type;

/// No type is aligned to more than this, so the first field follows the header directly.
pub const HEADER_SIZE: u32 = 8;

#[derive(Clone, Debug)]
pub struct ObjectLayout {
    /// The root class's come first. Offsets count from the header.
    pub fields: Vec<Member>,
    /// How many of the fields are inherited.
    pub inherited: usize,
    /// A multiple of eight. Any tail elements start here.
    pub size: u32,
    pub tail: Option<Arc<Layout>>,
}

impl ObjectLayout {
    /// One of the fields that the class itself declares, as `ref_element_addr` numbers them.
    pub fn own_field(&self, index: u32) -> &Member {
        &self.fields[self.inherited + index as usize]
    }
}

impl Layouts<'_> {
    /// The layout of the objects whose header names this type: a class, a box, or the payload of an existential.
    pub fn object(&self, ty: Type) -> Result<ObjectLayout, LayoutError> {
        match self.declarations.class(ty) {
            Some(_) => self.instance(ty),
            None => self.with_fields(ty, [ty.box_content().unwrap_or(ty)]),
        }
    }

    /// The layout of an instance of a class.
    pub fn instance(&self, class: Type) -> Result<ObjectLayout, LayoutError> {
        let declarations = self.declarations;
        let own = declarations.class(class).ok_or(LayoutError::Unknown(class))?.fields.len();
        let ancestry: Vec<_> = declarations.ancestry(class).collect();
        let object =
            self.with_fields(class, ancestry.iter().rev().flat_map(|&owner| declarations.field_types(owner)))?;
        let tail = declarations.tail_type(class).map(|element| self.of(element)).transpose()?;
        Ok(ObjectLayout { inherited: object.fields.len() - own, tail, ..object })
    }

    /// The layout of a closure's context, which has a field for each element of the tuple `captures`.
    pub fn context(&self, captures: Type) -> Result<ObjectLayout, LayoutError> {
        self.with_fields(captures, self.declarations.field_types(captures))
    }

    fn with_fields(&self, ty: Type, fields: impl IntoIterator<Item = Type>) -> Result<ObjectLayout, LayoutError> {
        let fields = fields.into_iter().map(|field| self.of(field)).collect::<Result<_, _>>()?;
        let body = Layout::aggregate(ty, fields)?;
        let after_header = |field: &Member| Member { offset: HEADER_SIZE + field.offset, layout: field.layout.clone() };
        Ok(ObjectLayout {
            fields: body.members().iter().map(after_header).collect(),
            inherited: 0,
            size: HEADER_SIZE + body.size.next_multiple_of(HEADER_SIZE),
            tail: None,
        })
    }
}
