//! Calls to functions that a module only declares.
//!
//! Those that touch the world, or manage memory, are carried out here on the run's own environment. The others are the
//! real ones of the runtime and the C library: given copies of the text that they read, or else only numbers.

use std::slice;
use std::sync::LazyLock;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use silo_codegen::Symbols;
use silo_ir::{BuiltinType, Function, Scalar, Symbol, Type, TypeKind, sym};
use smallvec::SmallVec;

use super::arithmetic::signed;
use super::code::FunctionId;
use super::machine::Machine;
use super::memory::{Address, BlockKind};
use super::report::{Checked, Stop};
use super::values::number;

/// On the C conventions that Silo targets, integers and floating-point numbers fill two separate sets of registers.
/// So this one type can call any function whose parameters all fit them.
type Native<R> = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64, f64, f64, f64, f64) -> R;
const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 4;

static C_LIBRARY: LazyLock<Option<Symbols>> = LazyLock::new(|| Symbols::of_files(["libc.so.6".into()]).ok());
static SYSTEM: LazyLock<Option<Symbols>> = LazyLock::new(|| Symbols::open(&Default::default()).ok());

#[derive(Default)]
pub struct Library {
    /// The text that the latest function to make any made, until `silo_result` is asked for it.
    made: Vec<u8>,
    /// Where the program was last given such text.
    result: Option<Address>,
    addresses: FxHashMap<FunctionId, Option<*const u8>>,
    pub functions: FxHashMap<FunctionId, silo_codegen::ForeignFunction>,
}

/// What a native function does with one of its parameters.
#[derive(Clone, Copy)]
enum Param {
    Number,
    /// Reads as many bytes as the next parameter says.
    Bytes,
    /// As `Bytes`, which must be UTF-8.
    Text,
    /// Reads one conversion for `printf`, up to a zero byte.
    Format,
    /// Writes so many bytes, if it returns other than zero.
    Out(usize),
}

/// The runtime's functions that take pointers or make text, with whether they make text.
fn runtime_signature(name: &str) -> Option<(&'static [Param], bool)> {
    use Param::*;
    Some(match name {
        "silo_describe_double" | "silo_describe_float" => (&[Number], true),
        "silo_describe_integer" => (&[Number; 4], true),
        "silo_parse_double" => (&[Bytes, Number, Out(8)], false),
        "silo_parse_float" => (&[Bytes, Number, Out(4)], false),
        "silo_format_integer" | "silo_format_double" => (&[Format, Number], true),
        "silo_first_grapheme" | "silo_last_grapheme" | "silo_count_graphemes" | "silo_is_normal" => {
            (&[Text, Number], false)
        }
        "silo_hash_text" => (&[Text, Number, Number], false),
        "silo_compare_normalized" => (&[Text, Number, Text, Number], false),
        "silo_normalize" | "silo_uppercase" | "silo_lowercase" | "silo_quote" => (&[Text, Number], true),
        "silo_repair_utf8" => (&[Bytes, Number], true),
        _ => return None,
    })
}

impl Machine<'_> {
    /// Calls with [`Machine::arguments`], and gives the bytes of the result.
    pub fn call_foreign(&mut self, function: FunctionId) -> Checked<SmallVec<[u8; 8]>> {
        let func = &self.module.functions[function.index()];
        let args: SmallVec<[u64; 4]> = self.arguments.chunks(8).map(number).collect();
        let (memory, environment) = (&mut self.memory, &mut self.environment);
        // As in a built program, failures of input and output pass in silence.
        let bits = match (func.name.as_str(), &args[..]) {
            ("silo_write", &[start, count]) => {
                environment.output.write_all(memory.read(start, count)?).map_or(0, |()| 0)
            }
            ("silo_write_error", &[start, count]) => {
                _ = environment.output.flush();
                environment.errors.write_all(memory.read(start, count)?).map_or(0, |()| 0)
            }
            ("silo_flush", []) => environment.output.flush().map_or(0, |()| 0),
            ("putchar", &[byte]) => environment.output.write_all(&[byte as u8]).map_or(u64::MAX, |()| byte),
            ("puts", &[text]) => {
                environment.output.write_all(&[memory.read_c_string(text)?, b"\n"].concat()).map_or(u64::MAX, |()| 1)
            }
            ("silo_read_line", []) => {
                let mut line = Vec::new();
                _ = environment.output.flush();
                _ = environment.input.read_until(b'\n', &mut line);
                self.make_text(String::from_utf8_lossy(&line).as_bytes())
            }
            ("silo_argument_count", []) => environment.arguments.len() as u64,
            ("silo_argument", &[index]) => {
                let argument = environment.arguments.get(index as usize).map_or("", String::as_str);
                self.make_text(argument.as_bytes())
            }
            ("silo_intern", &[start, count]) => {
                let copy = self.allocate(count, BlockKind::Raw)?;
                self.memory.copy(copy, start, count).map(|()| copy)?
            }
            ("silo_result", []) => self.result_text()?,
            ("silo_exit" | "exit", &[status]) => return Err(Box::new(Stop::Exit(status as i32))),
            ("abort", []) => return Err(Stop::trap("aborted")),

            ("malloc", &[size]) => self.allocate(size, BlockKind::Raw)?,
            ("aligned_alloc", &[align, size]) => {
                self.take_steps(size.max(align) >> 10)?;
                self.memory.allocate_aligned(size, align, BlockKind::Raw, self.trace())?
            }
            ("calloc", &[count, size]) => {
                let start = self.allocate(count.saturating_mul(size), BlockKind::Raw)?;
                self.memory.fill(start, count * size, 0).map(|()| start)?
            }
            ("free", &[0]) => 0,
            ("free", &[start]) => self.memory.free(start, BlockKind::Raw, self.trace()).map(|()| 0)?,
            ("memcpy" | "memmove", &[to, from, count]) => memory.copy(to, from, count).map(|()| to)?,
            ("memset", &[start, byte, count]) => memory.fill(start, count, byte as u8).map(|()| start)?,
            ("memcmp", &[left, right, count]) => memory.read(left, count)?.cmp(memory.read(right, count)?) as u64,
            ("strcmp", &[left, right]) => memory.read_c_string(left)?.cmp(memory.read_c_string(right)?) as u64,
            ("strlen", &[text]) => memory.read_c_string(text)?.len() as u64,
            (name, _) => match self.environment.libraries.filter(|_| silo_runtime::symbol(name).is_none()) {
                Some(libraries) => return self.call_library(function, libraries).map(SmallVec::from),
                None => self.call_native(function, func, &args)?,
            },
        };
        Ok(bits.to_le_bytes().into())
    }

    fn make_text(&mut self, text: &[u8]) -> u64 {
        text.clone_into(&mut self.library.made);
        text.len() as u64
    }

    fn result_text(&mut self) -> Checked<Address> {
        if let Some(earlier) = self.library.result.take() {
            self.memory.free(earlier, BlockKind::Raw, self.trace())?;
        }
        let start = self.memory.allocate(self.library.made.len() as u64, BlockKind::Raw, self.trace())?;
        self.memory.write(start, &self.library.made)?;
        Ok(*self.library.result.insert(start))
    }

    fn call_native(&mut self, function: FunctionId, func: &Function, args: &[u64]) -> Checked<u64> {
        let unsupported = || Stop::unsupported(format!("a call to `{}`, which has no body", func.name));
        let (signature, known) = (func.signature(), runtime_signature(func.name.as_str()));
        let (params, makes_text) = known.unwrap_or((&[Param::Number; INTEGER_REGISTERS + FLOAT_REGISTERS], false));
        if signature.params.len() != args.len() || known.is_some() && params.len() != args.len() {
            return Err(unsupported());
        }

        let (mut integers, mut floats) = (SmallVec::<[u64; 6]>::new(), SmallVec::<[f64; 4]>::new());
        let (mut buffers, mut out, mut out_address) = (SmallVec::<[Vec<u8>; 2]>::new(), 0u64, None);
        for (index, (declared, param)) in signature.params.iter().zip(params).enumerate() {
            let arg = args[index];
            let buffer = match (param, self.plain_number(declared.argument_type())) {
                (Param::Number, None) => return Err(unsupported()),
                (Param::Number, Some(Scalar::Float(_))) => {
                    floats.push(f64::from_bits(arg));
                    continue;
                }
                (Param::Number, Some(scalar)) => {
                    let is_signed = declared.ty.as_nominal().is_some_and(|(name, _)| name.as_str().starts_with("Int"));
                    integers.push(if is_signed { signed(arg, scalar.bits()) as u64 } else { arg });
                    continue;
                }
                (Param::Out(size), _) => {
                    out_address = Some((arg, *size));
                    integers.push(&raw mut out as u64);
                    continue;
                }
                (Param::Bytes, _) => self.memory.read(arg, args[index + 1])?.to_vec(),
                (Param::Text, _) => checked_text(self.memory.read(arg, args[index + 1])?)?,
                (Param::Format, _) => checked_format(self.memory.read_c_string(arg)?)?,
            };
            integers.push(buffer.as_ptr() as u64);
            buffers.push(buffer);
        }

        let result = Some(signature.result()).filter(|ty| !ty.is_unit());
        let result = result.map(|ty| self.plain_number(ty).ok_or_else(unsupported)).transpose()?;
        let is_observed = self.observer.is_some();
        let address = *self.library.addresses.entry(function).or_insert_with(|| find_native(func.name, is_observed));
        let fits_registers = args.len() <= params.len() && !integers.spilled() && !floats.spilled();
        let address = address.filter(|_| fits_registers).ok_or_else(unsupported)?;
        // SAFETY: the module declares the function to take these numbers, which is all that a built program goes by.
        // Each pointer is to a copy that is as long as the function needs, and that lives until it returns.
        let bits = unsafe { invoke(address, &integers, &floats, matches!(result, Some(Scalar::Float(_)))) };
        if let Some((address, size)) = out_address.filter(|_| bits != 0) {
            self.memory.write(address, &out.to_le_bytes()[..size])?;
        }
        if makes_text {
            let result = find_native(sym!("silo_result"), false).ok_or_else(unsupported)?;
            // SAFETY: `silo_result` takes nothing, and points to as many bytes as the function that made them said.
            self.make_text(unsafe {
                slice::from_raw_parts(invoke(result, &[], &[], false) as *const u8, bits as usize)
            });
        }
        Ok(bits)
    }

    /// The kind of a number that is not a pointer, whose target native code could not see.
    fn plain_number(&self, ty: Type) -> Option<Scalar> {
        let declarations = &self.module.declarations;
        let inner = declarations.field_type(ty, 0).unwrap_or(ty);
        declarations.scalar(ty).filter(|_| *inner.kind() != TypeKind::Builtin(BuiltinType::RawPointer))
    }
}

fn checked_text(bytes: &[u8]) -> Checked<Vec<u8>> {
    let text = str::from_utf8(bytes).map_err(|_| Stop::invalid("the runtime is given text that is not UTF-8"))?;
    Ok(text.into())
}

/// Admits only a format with one conversion of a number, so that `snprintf` follows no pointer.
fn checked_format(item: &[u8]) -> Checked<Vec<u8>> {
    let is_modifier = |byte: &u8| b"0123456789+-#. 'hljztq".contains(byte);
    match item {
        [b'%', modifiers @ .., last] if modifiers.iter().all(is_modifier) && b"diuoxXcfFeEgGaAp".contains(last) => {
            Ok([item, &[0]].concat())
        }
        _ => Err(Stop::unsupported(format!("the format `{}`", item.escape_ascii()))),
    }
}

/// An observed program is one that a tool has changed, and so may pass anything to `kill` or `sleep`. It gets only the
/// runtime and the maths library.
fn find_native(name: Symbol, is_observed: bool) -> Option<*const u8> {
    let is_barred = is_observed && C_LIBRARY.as_ref()?.in_libraries(name).is_some();
    SYSTEM.as_ref()?.address(name).ok().filter(|_| !is_barred)
}

/// A `Float` travels in the low half of its register, so its bits pass through an `f64` unchanged.
///
/// # Safety
/// `address` is a C function that may be called with these integers and these floating-point numbers.
unsafe fn invoke(address: *const u8, integers: &[u64], floats: &[f64], gives_float: bool) -> u64 {
    let [a, b, c, d, e, f] = std::array::from_fn(|index| integers.get(index).copied().unwrap_or(0));
    let [w, x, y, z] = std::array::from_fn(|index| floats.get(index).copied().unwrap_or(0.0));
    // SAFETY: by the contract above. A function ignores the registers that it has no parameter for.
    unsafe {
        match gives_float {
            true => std::mem::transmute::<*const u8, Native<f64>>(address)(a, b, c, d, e, f, w, x, y, z).to_bits(),
            false => std::mem::transmute::<*const u8, Native<u64>>(address)(a, b, c, d, e, f, w, x, y, z),
        }
    }
}
