//! The types of buffers, and of what holds them, with plain words in the place of their elements.

use silo_ir::layout::Layouts;
use silo_ir::{Declarations, Symbol, Type, TypeClass};

#[derive(Clone, Copy)]
pub struct Twins {
    pub element: Type,
    /// A trivial type with the element's stride.
    words: Type,
}

impl Twins {
    pub fn new(element: Type, declarations: &Declarations) -> Option<Self> {
        let word = Type::int(64);
        let count = Layouts::new(declarations).of(element).ok()?.stride() as usize / size_of::<u64>();
        Some(Self { element, words: if count == 1 { word } else { Type::tuple(vec![word; count]) } })
    }

    /// The twin of a buffer of the elements, or of a buffer, a struct, an optional or an address that holds only such
    /// buffers.
    pub fn of_holder(self, ty: Type, declarations: &Declarations) -> Option<Type> {
        if let Some(pointee) = ty.pointee() {
            return self.of_holder(pointee, declarations).map(Type::address);
        } else if let Some(wrapped) = ty.wrapped() {
            return self.of_holder(wrapped, declarations).map(Type::optional);
        }
        let (name, &[argument]) = ty.as_nominal()? else { return None };
        let twin = Type::nominal(name, [self.of_content(argument, declarations)?]);
        let is_plain = |&(field, other): &(Type, Type)| field == other && declarations.is_trivial(field);
        let fields = declarations.field_types(ty).zip(declarations.field_types(twin));
        let mut counted = fields.filter(|pair| !is_plain(pair)).peekable();
        let fits = match declarations.class(ty) {
            Some(class) => {
                class.is_final
                    && class.superclass.is_none()
                    && declarations.tail_type(ty) == Some(argument)
                    && counted.peek().is_none()
            }
            None => {
                declarations.type_class(ty) == TypeClass::Struct
                    && counted.peek().is_some()
                    && counted.all(|(field, other)| self.of_holder(field, declarations) == Some(other))
            }
        };
        fits.then_some(twin)
    }

    /// The twin of what a buffer contains: the elements themselves, or their holders.
    pub fn of_content(self, ty: Type, declarations: &Declarations) -> Option<Type> {
        if ty == self.element { Some(self.words) } else { self.of_holder(ty, declarations) }
    }

    pub fn of_function(self, function: Type, declarations: &Declarations) -> Type {
        function.map_children(|ty| self.of_holder(ty, declarations).unwrap_or(ty))
    }

    pub fn of_name(self, helper: Symbol) -> Symbol {
        format!("{helper}.borrowing<{}>", self.element).into()
    }
}
