use super::*;
use crate::{Case, Nominal, Symbol};

fn object() -> Type {
    Type::builtin(BuiltinType::NativeObject)
}

fn add_enum(declarations: &mut Declarations, name: &str, payloads: &[Option<Type>]) -> Type {
    let name = Symbol::new(name);
    let cases = payloads.iter().map(|&payload| Case { name, payload, is_indirect: false }).collect();
    let kind = NominalKind::Enum(cases);
    declarations
        .nominals
        .insert(name, Nominal { reflected_name: name, param_names: vec![], requirements: vec![], kind });
    Type::nominal(name, [])
}

#[test]
fn a_field_may_sit_in_the_padding_of_the_one_before() {
    let declarations = Declarations::default();
    let layout = Layouts::new(&declarations)
        .of(Type::tuple([Type::tuple([Type::int(64), Type::int(8)]), Type::int(16)]))
        .unwrap();
    assert_eq!((layout.members()[1].offset, layout.size, layout.stride()), (10, 12, 16));
}

#[test]
fn enums_are_compact_and_their_cases_read_back() {
    let mut declarations = Declarations::default();
    let nullable = add_enum(&mut declarations, "Nullable", &[None, Some(object())]);
    let shapes: [(&[Option<Type>], u32); 7] = [
        (&[None, None, None], 1),
        (&[None, Some(Type::int(64))], 9),
        (&[None, Some(Type::int(1)), None], 1),
        (&[None, Some(nullable), None], 8),
        (&[Some(object()), None, Some(object())], 8),
        (&[Some(object()); 20], 8),
        (&[Some(Type::int(8)), Some(Type::int(32)), None], 5),
    ];
    for (payloads, size) in shapes {
        let ty = add_enum(&mut declarations, "Subject", payloads);
        let layout = Layouts::new(&declarations).of(ty).unwrap();
        assert_eq!(layout.size, size, "{payloads:?}");
        let cases = layout.as_enum().unwrap();
        for case in 0..payloads.len() as u32 {
            // Zero is a valid payload wherever a case has no marker: `false`, or the inner `none`.
            assert_eq!(cases.case(|_| cases.marker(case).map_or(0, |(_, bits)| bits)), case, "{payloads:?}");
        }
    }
}

#[test]
fn a_type_that_contains_itself_has_no_layout() {
    let mut declarations = Declarations::default();
    let endless = add_enum(&mut declarations, "Endless", &[Some(Type::nominal("Endless".into(), []))]);
    assert!(matches!(Layouts::new(&declarations).of(endless), Err(LayoutError::Recursive(_))));
}
