//! Writes the functions that take a value apart for its default description.

use silo_ir::{
    Attributes, Block, Builder, CaseTarget, Declarations, Function, FunctionAttributes, FunctionType, Instruction,
    Ownership, Parameter, ParameterConvention, Representation, Strength, Symbol, Type, TypeClass, TypeKind, TypeList,
    Value, sym,
};

use super::instances::Template;

pub fn reader_signature(ty: Type, result: Type) -> Type {
    let params = vec![Parameter::new(ty, ParameterConvention::Guaranteed)];
    Type::function(FunctionType::new(Representation::Thin, params, result))
}

pub fn visit_children_signature(parent: Type, state: Type) -> Type {
    let params = vec![
        Parameter::new(parent, ParameterConvention::Guaranteed),
        Parameter::new(state, ParameterConvention::Inout),
    ];
    Type::function(FunctionType::new(Representation::Thin, params, Type::unit()))
}

/// Whether a function has the shape `<Child, …>(label, Child, inout State) -> ()`.
pub fn is_visitor(ty: Type) -> bool {
    ty.as_function().is_some_and(|visitor| visitor.is_polymorphic() && visitor.params.len() == 3)
}

/// The name is empty for a value that is not an enum.
pub fn case_name(declarations: &Declarations, ty: Type) -> Function {
    let mut func =
        Function::new(Template::CaseName.name(), reader_signature(ty, Type::raw_pointer()), FunctionAttributes::OSSA);
    let mut builder = Builder::with_entry(&mut func, declarations);
    let value = builder.func.params(builder.func.entry())[0];
    let mut text = |text| builder.value(Instruction::StringLiteral { text });
    let name = match declarations.cases(ty) {
        None | Some([]) => text(sym!("")),
        Some(cases) => {
            let cases = (0..).zip(cases).map(|(case, declared)| CaseTarget { case, target: text(declared.name) });
            let cases = cases.collect();
            builder.value(Instruction::SelectEnum { value, cases, default: None, ty: Type::raw_pointer() })
        }
    };
    builder.push(Instruction::Return { value: name });
    func
}

pub fn visit_children(declarations: &Declarations, parent: Type, state: Type, visitor: &Function) -> Function {
    let name = Template::VisitChildren(visitor.name).name();
    let mut func = Function::new(name, visit_children_signature(parent, state), FunctionAttributes::OSSA);
    let builder = Builder::with_entry(&mut func, declarations);
    let &[value, state] = builder.func.params(builder.func.entry()) else { unreachable!("it has two parameters") };
    let mut walk = Walk { builder, visitor, state };
    match declarations.type_class(parent) {
        TypeClass::Tuple => {
            for (field, element) in (0..).zip(parent.as_tuple().unwrap_or_default()) {
                let child = walk.builder.value(Instruction::TupleExtract { value, field });
                walk.visit(element.label, child);
            }
        }
        TypeClass::Struct => {
            for (field, declared) in (0..).zip(declarations.fields(parent).unwrap_or_default()) {
                let child = walk.builder.value(Instruction::StructExtract { value, field });
                walk.visit_stored(declared.name, child);
            }
        }
        TypeClass::Enum => walk.visit_payload(value),
        _ => {}
    }
    let value = walk.builder.unit();
    walk.builder.push(Instruction::Return { value });
    func
}

struct Walk<'a> {
    builder: Builder<'a>,
    visitor: &'a Function,
    state: Value,
}

impl Walk<'_> {
    fn visit(&mut self, label: Option<Symbol>, child: Value) {
        let (builder, signature) = (&mut self.builder, self.visitor.signature());
        let state_type = builder.type_of(self.state).pointee().expect("the state is passed by address");
        let argument_for =
            |param| if Type::param(param) == signature.params[1].ty { builder.type_of(child) } else { state_type };
        let substitutions: TypeList = (0..signature.generics.count).map(argument_for).collect();
        let text = builder.value(Instruction::StringLiteral { text: label.unwrap_or(sym!("")) });
        let label = builder.value(Instruction::UncheckedTrivialBitCast { value: text, to: signature.params[0].ty });
        builder.call(self.visitor, &substitutions, &[label, child, self.state]);
    }

    /// A weak or unowned field is seen as the strong reference that reading it gives.
    fn visit_stored(&mut self, label: Symbol, value: Value) {
        let TypeKind::Reference { strength, .. } = self.builder.type_of(value).kind() else {
            return self.visit(Some(label), value);
        };
        let strong = self.builder.value(match strength {
            Strength::Weak => Instruction::StrongCopyWeakValue { value },
            Strength::Unowned => Instruction::StrongCopyUnownedValue { value },
            Strength::Unmanaged => Instruction::StrongCopyUnmanagedValue { value },
        });
        self.visit(Some(label), strong);
        self.builder.destroy(strong);
    }

    fn visit_payload(&mut self, value: Value) {
        let (ty, declarations) = (self.builder.type_of(value), self.builder.declarations);
        let declared = declarations.cases(ty).unwrap_or_default();
        if declared.iter().all(|case| case.payload.is_none()) {
            return;
        }
        let mut add_case = |case| CaseTarget::<Block> { case, target: self.builder.func.add_block() };
        let cases: Vec<_> = (0..declared.len() as u32).map(&mut add_case).collect();
        let done = self.builder.func.add_block();
        self.builder.push(Instruction::SwitchEnum { value, cases: cases.clone(), default: None });
        for CaseTarget { case, target } in cases {
            self.builder.switch_to(target);
            if let Some(payload) = declarations.payload_type(ty, case) {
                let payload = self.builder.param(target, payload, Ownership::Guaranteed);
                match declared[case as usize].is_indirect {
                    true => self.visit_boxed(payload),
                    false => self.visit(None, payload),
                }
            }
            self.builder.jump(done, []);
        }
        self.builder.switch_to(done);
    }

    fn visit_boxed(&mut self, value: Value) {
        let address = self.builder.value_with(Attributes::IMMUTABLE, Instruction::ProjectBox { value });
        let value = self.builder.value(Instruction::LoadBorrow { address });
        self.visit(None, value);
        self.builder.push(Instruction::EndBorrow { value });
    }
}
