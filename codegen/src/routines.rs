//! The code that the back end adds to a module.

use std::mem::offset_of;
use std::sync::Arc;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::isa::CallConv;
use silo_ir::layout::{Layout, ObjectLayout};
use silo_ir::{Symbol, Type, sym};
use silo_runtime::abi::State;

use crate::emit::{Address, Emitter, Region, Register, Value, blocks, header};
use crate::item::{Count, Data, Job, Routine};
use crate::translate::{self, closures};
use crate::{Error, Result, abi};

pub fn emit(code: &mut Emitter<'_>, routine: Routine) -> Result<()> {
    let mut results = Vec::new();
    match routine {
        Routine::Function(name) => return translate::function(code, &code.unit.module.functions[&name]),
        Routine::Closure(entry) => return closures::entry(code, entry),
        Routine::BlockInvoke(closure) => return code.block_invoke(closure),
        Routine::BlockCall(closure) => return code.block_call(closure),
        Routine::BlockHelper(count) => {
            let [literal] = begin(code, CallConv::SystemV, 0);
            code.count_block(count, literal)?;
        }
        Routine::Object(Job::Destroy, ty) => return destructor(code, ty),
        Routine::AnyObject(job) => {
            let [object] = begin(code, CallConv::Tail, 0);
            let callee = code.job_callee(job, object, None);
            code.jump_to_routine(callee, &[object]);
            return Ok(());
        }
        Routine::Object(Job::Discard, ty) => {
            let [object] = begin(code, CallConv::Tail, 0);
            code.mark_dying(object, ty);
            code.discard(object, ty)?;
        }
        Routine::DestroyFromC(ty) => {
            let [object] = begin(code, CallConv::SystemV, 0);
            code.call_routine(Routine::Object(Job::Destroy, ty), &[object]);
        }
        Routine::Allocate(class) => {
            let [count] = begin(code, CallConv::Tail, 1);
            results.push(code.allocate(class, Some(count))?);
        }
        Routine::Box(ty) => results.push(code.box_routine(ty)?),
        Routine::Unshare(payload) => {
            let [place] = begin(code, CallConv::Tail, 0);
            code.unshare_box(Type::uniform(), place.into(), payload)?;
        }
        Routine::Count(count, ty) => {
            let layout = code.layout(ty)?;
            let params = code.begin(Emitter::counting_signature(&layout));
            code.count_inline(count, &Value::unflatten(layout, &params))?;
        }
        Routine::CountArray(count, element) => {
            let [start, length] = begin(code, CallConv::Tail, 0);
            count_elements(code, count, code.layout(element)?, start, length)?;
        }
        Routine::Start => {
            let [count, arguments] = begin(code, CallConv::SystemV, 1);
            if code.unit.options.plain_malloc {
                prepare_leak_check(code)?;
            }
            let program = code.address_of(Data::Program);
            results.push(code.ask_c(sym!("silo_run"), &[count, arguments, program]));
        }
        Routine::Enter(name) => {
            let [] = begin(code, CallConv::SystemV, 0);
            let signature = code.unit.module.functions[&name].signature();
            if signature.arguments().next().is_some() {
                return Err(Error::Unsupported(format!("a `{name}` that takes arguments")));
            }
            code.call(Routine::Function(name).into(), signature, &[], None)?;
        }
        Routine::Once(initialiser) => {
            let [] = begin(code, CallConv::Tail, 0);
            let args = [code.address_of(Data::OnceControl(initialiser)), code.address_of(Routine::Enter(initialiser))];
            code.call_c(sym!("pthread_once"), &args);
        }
        Routine::CallFromMemory(function) => call_from_memory(code, function)?,
        Routine::Import(_) | Routine::Variadic(_) | Routine::CountWord(_) => {
            return Err(Error::Internal(format!("`{routine}` has no body")));
        }
    }
    code.ins().return_(&results);
    Ok(())
}

/// Opens a routine that takes and gives words.
fn begin<const PARAMS: usize>(code: &mut Emitter<'_>, convention: CallConv, results: usize) -> [Register; PARAMS] {
    let params = code.begin(abi::words(convention, PARAMS, results));
    std::array::from_fn(|index| params[index])
}

fn prepare_leak_check(code: &mut Emitter<'_>) -> Result<()> {
    code.call_c(sym!("silo_untag_at_exit"), &[]);
    for (&name, global) in &code.unit.module.globals {
        let layout = code.layout(global.ty)?;
        if !layout.is_trivial() {
            let args = [code.address_of(Data::Global(name)), code.word(layout.size)];
            code.call_c(sym!("silo_list_block"), &args);
        }
    }
    Ok(())
}

fn call_from_memory(code: &mut Emitter<'_>, function: Symbol) -> Result<()> {
    let [arguments, result] = begin(code, CallConv::SystemV, 0);
    let signature = code.unit.module.functions[&function].signature();
    let (mut args, mut next) = (Vec::new(), Address::from(arguments));
    for param in signature.arguments() {
        let layout = code.layout(param.argument_type())?;
        args.push(Value::at(layout.clone(), next));
        next = next.plus(layout.size.next_multiple_of(8));
    }
    let value = code.call(code.unit.callee(function, signature), signature, &args, None)?;
    code.store(&value, result);
    code.call_c(sym!("silo_flush"), &[]);
    Ok(())
}

fn count_elements(
    code: &mut Emitter<'_>,
    count: Count,
    element: Arc<Layout>,
    start: Register,
    length: Register,
) -> Result<()> {
    code.for_each_element(start, length, element.stride(), |code, address| {
        code.count(count, &Value::at(element, address))
    })
}

/// The memory is given up before the last reference is released, so that a list takes no stack however long it is.
fn destructor(code: &mut Emitter<'_>, ty: Type) -> Result<()> {
    let [object] = begin(code, CallConv::Tail, 0);
    let layout = code.unit.layouts.object(ty)?;
    let counted_tail = layout.tail.clone().filter(|element| !element.is_trivial());
    let mut fields: Vec<_> =
        layout.fields.iter().flat_map(|field| counted_members(field.offset, &field.layout)).collect();
    let last = fields
        .last()
        .filter(|_| counted_tail.is_none())
        .and_then(|(offset, last)| Some((*offset, last.as_reference()?)));
    fields.truncate(fields.len() - usize::from(last.is_some()));
    let has_deinit = code.unit.module.deinits(ty).next().is_some();

    if layout.tail.is_some() {
        revive_if_empty(code, object, ty)?;
    }
    if has_deinit || counted_tail.is_some() || !fields.is_empty() {
        change_stack_if_low(code, object, ty);
    }
    code.mark_dying(object, ty);
    if has_deinit {
        run_deinits(code, object, ty)?;
    }
    if ty == blocks::holder() {
        code.release_held_block(object);
    }
    for (offset, field) in fields {
        code.count(Count::Release, &Value::at(field, Address::from(object).plus(offset)))?;
    }
    if let Some(element) = counted_tail {
        release_tail(code, object, &layout, element)?;
    }
    let last =
        last.map(|(offset, reference)| (code.read(I64, Region::Values, Address::from(object).plus(offset)), reference));
    code.discard(object, ty)?;
    match last {
        Some((word, reference)) => code.release_and_return(word, reference),
        None => _ = code.ins().return_(&[]),
    }
    Ok(())
}

/// What a value holds that is not trivial, with the last struct or tuple opened up to show its last reference.
fn counted_members(offset: u32, layout: &std::sync::Arc<Layout>) -> Vec<(u32, std::sync::Arc<Layout>)> {
    let mut members: Vec<_> = layout.members().iter().filter(|member| !member.layout.is_trivial()).collect();
    let Some(last) = members.pop() else {
        return (!layout.is_trivial()).then(|| (offset, layout.clone())).into_iter().collect();
    };
    let earlier = members.into_iter().map(|member| (offset + member.offset, member.layout.clone()));
    earlier.chain(counted_members(offset + last.offset, &last.layout)).collect()
}

fn release_tail(
    code: &mut Emitter<'_>,
    object: Register,
    layout: &ObjectLayout,
    element: std::sync::Arc<Layout>,
) -> Result<()> {
    let length = code.tail_field(object, layout, 0)?;
    let start = code.pointer(Address::from(object).plus(layout.size));
    count_elements(code, Count::Release, element, start, length)
}

/// The empty instance is released without being retained, so a program that runs for long enough wears its count out.
fn revive_if_empty(code: &mut Emitter<'_>, object: Register, class: Type) -> Result<()> {
    let empty = code.address_of(Data::Empty(class));
    let is_empty = code.ins().icmp(IntCC::Equal, object, empty);
    let header = header::immortal(code.unit.types.number(class)?);
    return_if(code, is_empty, |code| code.write_header(object, header));
    Ok(())
}

fn change_stack_if_low(code: &mut Emitter<'_>, object: Register, ty: Type) {
    let field = code.state(offset_of!(State, stack_limit));
    let (limit, pointer) = (code.read(I64, Region::Runtime, field), code.ins().get_stack_pointer(I64));
    let is_low = code.ins().icmp(IntCC::UnsignedLessThan, pointer, limit);
    return_if(code, is_low, |code| {
        let destroy = code.address_of(Routine::DestroyFromC(ty));
        code.call_c(sym!("silo_call_on_new_stack"), &[field.base, destroy, object]);
    });
}

fn return_if(code: &mut Emitter<'_>, condition: Register, first: impl FnOnce(&mut Emitter<'_>)) {
    let (rare, rest) = (code.cold_block(), code.block());
    code.branch(condition, rare, rest);
    code.switch_to(rare);
    first(code);
    code.ins().return_(&[]);
    code.switch_to(rest);
}

fn run_deinits(code: &mut Emitter<'_>, object: Register, class: Type) -> Result<()> {
    let unit = code.unit;
    let this = [Value::scalar(code.layout(class)?, object)];
    for (_, deinit) in unit.module.deinits(class) {
        let signature = unit.module.functions.get(&deinit).ok_or(Error::Undefined(deinit))?.signature();
        code.call(unit.callee(deinit, signature), signature, &this, None)?;
    }
    let has_escaped = code.is_shared(object);
    code.trap_if(has_escaped, format!("an instance of '{class}' is still referenced after its deinit").into());
    Ok(())
}
