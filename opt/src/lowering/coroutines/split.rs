//! Splits a coroutine into a *begin* function, and an *end* function for each `yield`.
//!
//! ```text
//! begin : (arguments…) -> (yielded: RawPointer, frame: @owned NativeObject, end)
//! end   : (frame: @owned NativeObject, aborted: Int1) -> ()
//! ```
//!
//! The frame is a box that holds the coroutine's stack slots and the values that outlive the `yield`. A borrow cannot
//! be stored, so ownership is lowered first. Addresses cross between the functions as raw pointers, which tells the
//! optimiser that they escape.

use silo_ir::{
    Block, Builder, BuiltinType, Declarations, Edge, Enforcement, Function, FunctionType, Inst, Instruction,
    LoadQualifier, OrderedSet, Ownership, Parameter, ParameterConvention, Representation, ResultConvention, ResultInfo,
    StoreQualifier, Symbol, Type, TypeList, Value, ValueList,
};

use super::{copy_blocks, stretch, yields};
use crate::Editor;
use crate::edit::Cloner;
use crate::lowering::ownership;

fn opaque_frame() -> Type {
    Type::builtin(BuiltinType::NativeObject)
}

fn end_type() -> Type {
    let params = [opaque_frame(), Type::bit()].map(|ty| Parameter::new(ty, ParameterConvention::Owned));
    Type::function(FunctionType::new(Representation::Thin, params.to_vec(), Type::unit()))
}

fn begin_type(coroutine: &FunctionType) -> Type {
    let by_pointer = |&param: &Parameter| match param.convention.is_indirect() {
        true => Parameter::new(Type::raw_pointer(), ParameterConvention::Unowned),
        false => param,
    };
    let results = [Type::raw_pointer(), opaque_frame(), end_type()];
    Type::function(FunctionType {
        params: coroutine.params.iter().map(by_pointer).collect(),
        results: results.map(|ty| ResultInfo { ty, convention: ResultConvention::Owned }).to_vec(),
        yields: None,
        ..coroutine.clone()
    })
}

/// The form in which a value crosses between the functions.
fn outbound(builder: &mut Builder<'_>, value: Value) -> Value {
    match builder.type_of(value).is_address() {
        true => builder.value(Instruction::AddressToPointer { value, to: Type::raw_pointer() }),
        false => value,
    }
}

fn inbound(builder: &mut Builder<'_>, value: Value, to: Type) -> Value {
    if to.is_address() { builder.value(Instruction::PointerToAddress { value, to }) } else { value }
}

/// Makes a `begin_apply` and its ends call the functions that the coroutine will be split into.
pub fn call(editor: &mut Editor<'_>, call: Inst) {
    let operands = editor[call].instruction.operands();
    let (callee, args) = (operands[0], &operands[1..]);
    let coroutine = editor[callee].ty.as_function().expect("a callee is a function");
    let &[result, token] = &editor[call].results[..] else { unreachable!("`begin_apply` has two results") };
    let yielded_type = editor[result].ty;
    let lookup = editor.defining_inst(callee).expect("a coroutine is called by name");
    let mut reference = editor[lookup].instruction.clone();
    reference.for_each_type_mut(|ty| *ty = begin_type(coroutine));
    // The receiver of a lookup need not live on to the call.
    let callee = editor.before(lookup, |builder| builder.value(reference));

    let (yielded, frame, end) = editor.before(call, |builder| {
        let args = args.iter().map(|&arg| outbound(builder, arg)).collect();
        let value = builder.value(Instruction::Apply { callee, substitutions: TypeList::new(), args });
        let parts = builder.push(Instruction::DestructureTuple { value });
        let &[pointer, frame, end] = &builder.func[parts].results[..] else { unreachable!("see `begin_type`") };
        (borrow_yielded(builder, pointer, yielded_type), frame, end)
    });
    editor.remove(call);
    editor.replace_uses(result, yielded);

    let is_lent = |(param, _): &(&Parameter, &Value)| param.convention == ParameterConvention::Guaranteed;
    let lent: ValueList = coroutine.params.iter().zip(args).filter(is_lent).map(|(_, &arg)| arg).collect();
    for finish in editor.users(token).to_vec() {
        let is_abort = matches!(editor[finish].instruction, Instruction::AbortApply { .. });
        editor.before(finish, |builder| {
            if builder.func[yielded].ownership == Ownership::Guaranteed {
                builder.push(Instruction::EndBorrow { value: yielded });
            }
            let args = [frame, builder.integer(Type::bit(), is_abort.into())][..].into();
            builder.push(Instruction::Apply { callee: end, substitutions: TypeList::new(), args });
            lent.iter().for_each(|&value| _ = builder.push(Instruction::FixLifetime { value }));
        });
        editor.remove(finish);
    }
}

fn borrow_yielded(builder: &mut Builder<'_>, pointer: Value, ty: Type) -> Value {
    if ty.is_address() {
        return inbound(builder, pointer, ty);
    }
    let address = inbound(builder, pointer, ty.address());
    match Ownership::Guaranteed.for_type(ty, builder.func, builder.declarations) {
        Ownership::None => builder.load(address, LoadQualifier::Trivial),
        _ => builder.value(Instruction::LoadBorrow { address }),
    }
}

/// The begin function, which takes the coroutine's name, and the end functions.
pub fn into_functions(coroutine: &Function, declarations: &Declarations) -> Vec<Function> {
    if !coroutine.has_body() {
        return vec![Function::new(coroutine.name, begin_type(coroutine.signature()), coroutine.attributes)];
    }
    let mut source = coroutine.clone();
    ownership::lower_function(&mut source, declarations);
    unpair_accesses(&mut Editor::new(&mut source, declarations));
    let split = Split::new(&source, declarations);
    std::iter::once(split.begin()).chain(yields(&source).map(|suspension| split.end(suspension))).collect()
}

/// An access may begin in one function and end in another.
fn unpair_accesses(editor: &mut Editor<'_>) {
    for inst in editor.all_insts().collect::<Vec<_>>() {
        let Instruction::BeginAccess { address, kind, enforcement } = editor[inst].instruction else { continue };
        let is_checked = enforcement == Enforcement::Dynamic;
        for user in editor.users(editor.result(inst)).to_vec() {
            match editor[user].instruction {
                Instruction::EndAccess { .. } if is_checked => {
                    editor.set(user, Instruction::EndUnpairedAccess { address });
                }
                Instruction::EndAccess { .. } => editor.remove(user),
                _ => {}
            }
        }
        if is_checked {
            editor.before(inst, |builder| builder.push(Instruction::BeginUnpairedAccess { address, kind }));
        }
        editor.replace_inst(inst, address);
    }
}

struct Split<'a> {
    source: &'a Function,
    declarations: &'a Declarations,
    /// The frame's first elements: the memory of these stack slots.
    slots: OrderedSet<Value>,
    /// Its other elements: each value that is yielded or that outlives a `yield`.
    saved: OrderedSet<Value>,
    frame_type: Type,
}

impl<'a> Split<'a> {
    fn new(source: &'a Function, declarations: &'a Declarations) -> Self {
        let first_half = stretch(source, &[source.entry()]).into_iter().flat_map(|block| source.insts(block));
        let is_slot = |&inst: &Inst| matches!(source[inst].instruction, Instruction::AllocStack { .. });
        let slots: OrderedSet<_> = first_half.filter(is_slot).map(|inst| source.result(inst)).collect();
        let saved_at = |inst| outliving(source, inst).into_iter().chain(source[inst].instruction.operands());
        let saved: OrderedSet<_> = yields(source).flat_map(saved_at).collect();
        let slot_types = slots.iter().filter_map(|&slot| source[slot].ty.pointee());
        let saved_types =
            saved.iter().map(|&v| if source[v].ty.is_address() { Type::raw_pointer() } else { source[v].ty });
        let frame_type = Type::tuple(slot_types.chain(saved_types)).boxed();
        Self { source, declarations, slots, saved, frame_type }
    }

    fn end_name(&self, suspension: Inst) -> Symbol {
        let number = yields(self.source).take_while(|&other| other != suspension).count();
        Symbol::from(format!("{}.end#{number}", self.source.name))
    }

    fn element(builder: &mut Builder<'_>, frame: Value, field: usize) -> Value {
        let address = builder.value(Instruction::ProjectBox { value: frame });
        builder.value(Instruction::TupleElementAddr { address, field: field as u32 })
    }

    fn place_of(&self, builder: &mut Builder<'_>, frame: Value, value: Value) -> Value {
        let index = self.saved.get_index_of(&value).expect("the frame has a place for the value");
        Self::element(builder, frame, self.slots.len() + index)
    }

    fn begin(&self) -> Function {
        let source = self.source;
        let mut func = Function::new(source.name, begin_type(source.signature()), source.attributes);
        let mut builder = Builder::with_entry(&mut func, self.declarations);
        let (mut cloner, entry) = (Cloner::default(), builder.func.entry());
        for (&param, passed) in source.params(source.entry()).iter().zip(builder.func.params(entry).to_vec()) {
            cloner.values.insert(param, inbound(&mut builder, passed, source[param].ty));
        }
        let frame = builder.value(Instruction::AllocBox { ty: self.frame_type });
        cloner.blocks.insert(source.entry(), entry);
        for (block, exit) in self.copy(&mut cloner, &[source.entry()], builder.func) {
            builder.switch_to(block);
            match source[exit].instruction {
                Instruction::Yield { value, .. } => self.suspend(&mut builder, &cloner, frame, exit, value),
                _ => _ = builder.push(Instruction::Unreachable {}),
            }
        }
        let mut editor = Editor::new(&mut func, self.declarations);
        for (index, slot) in self.slots.iter().enumerate() {
            let inst = editor.defining_inst(cloner.values[slot]).expect("a slot is the result of an instruction");
            let address = editor.before(inst, |builder| Self::element(builder, frame, index));
            editor.replace_inst(inst, address);
        }
        remove_stale_deallocations(&mut func);
        func
    }

    fn suspend(&self, builder: &mut Builder<'_>, cloner: &Cloner, frame: Value, suspension: Inst, yielded: Value) {
        let mut save = |value: Value| {
            let copy = cloner.values.get(&value).copied().unwrap_or_else(|| builder.func.undef(self.source[value].ty));
            let (stored, place) = (outbound(builder, copy), self.place_of(builder, frame, value));
            builder.store(stored, place, StoreQualifier::Init);
            if self.source[value].ty.is_address() { copy } else { place }
        };
        let address = save(yielded);
        outliving(self.source, suspension).into_iter().for_each(|value| _ = save(value));
        let elements = ValueList::from_slice(&[
            outbound(builder, address),
            builder.value(Instruction::UncheckedRefCast { value: frame, to: opaque_frame() }),
            builder.value(Instruction::FunctionRef { name: self.end_name(suspension), ty: end_type() }),
        ]);
        let value = builder.value(Instruction::Tuple { ty: builder.func.signature().result(), elements });
        builder.push(Instruction::Return { value });
    }

    fn end(&self, suspension: Inst) -> Function {
        let mut func = Function::new(self.end_name(suspension), end_type(), Default::default());
        let mut builder = Builder::with_entry(&mut func, self.declarations);
        let &[value, condition] = builder.func.params(builder.func.entry()) else { unreachable!("see `end_type`") };
        let frame = builder.value(Instruction::UncheckedRefCast { value, to: self.frame_type });
        let mut cloner = Cloner::default();
        for value in outliving(self.source, suspension) {
            let place = self.place_of(&mut builder, frame, value);
            let stored = builder.load(place, LoadQualifier::Take);
            cloner.values.insert(value, inbound(&mut builder, stored, self.source[value].ty));
        }
        let starts = self.source[suspension].instruction.successors();
        let exits = self.copy(&mut cloner, &starts, builder.func);
        let [on_false, on_true] = [0, 1].map(|index| Edge::new(cloner.blocks[&starts[index]], []));
        builder.push(Instruction::CondBr { condition, on_true, on_false });
        let done = builder.func.add_block();
        for (block, _) in exits {
            builder.switch_to(block);
            builder.jump(done, []);
        }
        builder.switch_to(done);
        builder.push(Instruction::DeallocBox { value: frame });
        let value = builder.unit();
        builder.push(Instruction::Return { value });
        remove_stale_deallocations(&mut func);
        func
    }

    fn copy(&self, cloner: &mut Cloner, starts: &[Block], target: &mut Function) -> Vec<(Block, Inst)> {
        let blocks = stretch(self.source, starts);
        for &block in blocks.iter().filter(|&&block| block != self.source.entry()) {
            cloner.declare_block(self.source, block, target);
        }
        copy_blocks(cloner, self.source, &blocks, target)
    }
}

/// The values that are defined before a `yield` and used after it.
fn outliving(func: &Function, suspension: Inst) -> OrderedSet<Value> {
    let after: OrderedSet<_> = stretch(func, &func[suspension].instruction.successors()).into_iter().collect();
    let operands = after.iter().flat_map(|&block| func.insts(block)).flat_map(|inst| func[inst].instruction.operands());
    operands.filter(|&value| func.defining_block(value).is_some_and(|block| !after.contains(&block))).collect()
}

/// Removes the `dealloc_stack` of each slot that has moved to the frame.
fn remove_stale_deallocations(func: &mut Function) {
    for inst in func.all_insts().collect::<Vec<_>>() {
        if let Instruction::DeallocStack { address } = func[inst].instruction
            && !matches!(func.defining_instruction(address), Some(Instruction::AllocStack { .. }))
        {
            func.remove(inst);
        }
    }
}
