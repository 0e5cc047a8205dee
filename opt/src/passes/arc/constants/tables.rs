//! Finds array literals of constants that are only read.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::analysis::Uses;
use silo_ir::{BuiltinOp, Function, Inst, Instruction, LoadQualifier, Use, Value};

use super::value::{Constant, Evaluator};
use super::{Globals, drop_store};
use crate::Editor;
use crate::analysis::{Base, Place, Region, Step, underlying};

pub struct Table {
    pub constant: Constant,
    /// The stores that fill the buffer.
    stores: Vec<Inst>,
    /// The loads of its count and capacity, with what they give.
    sizes: Vec<(Inst, i64)>,
}

impl Table {
    /// Runs the code behind an allocation, as far as it can be known, until the buffer is full.
    pub fn at(func: &Function, uses: &Uses, allocation: Inst) -> Option<Self> {
        let Instruction::AllocRef { ty, tail_count: Some(capacity) } = func[allocation].instruction else {
            return None;
        };
        let buffer = func.result(allocation);
        let mut known = FxHashMap::<Value, i64>::default();
        let integer = |known: &FxHashMap<Value, i64>, value: Value| match func.defining_instruction(value)? {
            &Instruction::IntegerLiteral { value, .. } => Some(value),
            _ => known.get(&value).copied(),
        };
        let capacity = integer(&known, capacity).filter(|&capacity| capacity > 0)?;
        let part = |address: Value| match Place::of(func, address) {
            Place { base: Base::Object(object, region), path } if underlying(func, object) == buffer => {
                Some((region, path))
            }
            _ => None,
        };

        let (mut header, mut elements, mut stores, mut sizes) = ([None; 2], Vec::new(), Vec::new(), Vec::new());
        let mut inst = allocation;
        while header != [Some(capacity); 2] || elements.len() as i64 != capacity {
            inst = func.next_inst(inst).filter(|&next| func[next].instruction.as_call().is_none())?;
            match func[inst].instruction {
                Instruction::Builtin { op: BuiltinOp::Add, ref args, .. } => {
                    let sum = integer(&known, args[0])
                        .zip(integer(&known, args[1]))
                        .map(|(left, right)| left.wrapping_add(right));
                    known.extend(sum.map(|sum| (func.result(inst), sum)));
                }
                Instruction::Load { address, .. } => match part(address) {
                    Some((Region::Field(_, field), _)) => {
                        let size = (*header.get(field as usize)?)?;
                        known.insert(func.result(inst), size);
                        sizes.push((inst, size));
                    }
                    other => other.is_none().then_some(())?,
                },
                Instruction::Store { value, address, .. } => {
                    match part(address).as_ref().map(|(region, path)| (*region, &path[..])) {
                        Some((Region::Field(_, field), [])) => {
                            *header.get_mut(field as usize)? = Some(integer(&known, value)?)
                        }
                        Some((Region::Tail(_), &[Step::Index(index)]))
                            if integer(&known, index)? == elements.len() as i64 =>
                        {
                            elements.push(Evaluator { func, uses, choice: None }.evaluate(value).ok()?);
                        }
                        Some(_) => return None,
                        None => continue,
                    }
                    stores.push(inst);
                }
                _ => {}
            }
        }

        let early: FxHashSet<Inst> = stores.iter().copied().chain(sizes.iter().map(|size| size.0)).collect();
        sizes.extend(later_size_loads(func, uses, buffer, &early)?.into_iter().map(|load| (load, capacity)));
        Some(Self { constant: Constant::Buffer(ty, elements), stores, sizes })
    }

    pub fn share(self, func: &mut Editor<'_>, allocation: Inst, globals: &Globals) {
        let shared = globals.load(func, allocation, &self.constant);
        func.replace_inst(allocation, shared);
        self.stores.into_iter().for_each(|store| drop_store(func, store));
        for (load, value) in self.sizes {
            func.set(load, Instruction::IntegerLiteral { ty: func[func.result(load)].ty, value });
        }
    }
}

/// The loads of a buffer's count and capacity other than the `early` ones. There is no answer if anything else may
/// write to it or keep it. An array that wraps it may be lent to anything, since only a unique array is changed.
fn later_size_loads(func: &Function, uses: &Uses, buffer: Value, early: &FxHashSet<Inst>) -> Option<Vec<Inst>> {
    use Instruction::*;
    let (mut loads, mut pending) = (Vec::new(), vec![buffer]);
    while let Some(value) = pending.pop() {
        let is_array = func[value].ty != func[buffer].ty && !func[value].ty.is_address();
        for user in uses.of(value).iter().filter(|user| !early.contains(&user.inst)) {
            match func[user.inst].instruction {
                Load { qualifier: LoadQualifier::Take, .. } => return None,
                Load { .. } if matches!(func.defining_instruction(value), Some(RefElementAddr { .. })) => {
                    loads.push(user.inst)
                }
                Load { .. }
                | LoadBorrow { .. }
                | LoadLent { .. }
                | EndBorrow { .. }
                | DestroyValue { .. }
                | FixLifetime { .. } => {}
                Apply { .. } | TryApply { .. } if is_array && user.usage == Use::Instant => {}
                Struct { ref fields, .. } if fields.len() == 1 => pending.push(func.result(user.inst)),
                BeginBorrow { .. }
                | StructExtract { .. }
                | RefElementAddr { .. }
                | RefTailAddr { .. }
                | IndexAddr { .. }
                | StructElementAddr { .. }
                | TupleElementAddr { .. } => {
                    pending.push(func.result(user.inst));
                }
                _ => return None,
            }
        }
    }
    Some(loads)
}
