//! What each operation does.

use silo_ir::Type;
use silo_ir::layout::Layout;
use silo_runtime::abi::messages;

use super::arithmetic::{compute, overflowing, signed};
use super::code::{Dynamic, Label, Op, Residence, Slot};
use super::machine::{Flow, Machine};
use super::memory::{Address, BlockKind};
use super::objects::{Elements, IMMORTAL};
use super::report::{Checked, Stop};
use super::types::Descriptor;
use super::values::{Held, case_of};

impl Machine<'_> {
    #[inline]
    fn jump(&mut self, label: Label) -> Checked {
        self.frame.go_to(label);
        self.take_steps(1)
    }

    #[inline(always)]
    pub fn execute(&mut self, op: &Op) -> Checked<Flow> {
        let frame = &mut self.frame;
        match *op {
            Op::Constant { to, bits } => frame.set_word(to, bits),
            Op::Move { to, from } if from.size <= 8 => frame.set_word(to, frame.word(from)),
            Op::Move { to, from } => {
                let start = from.offset as usize;
                frame.registers.copy_within(start..start + from.padded_size() as usize, to.offset as usize);
            }
            Op::Assemble { to, ref pieces, marker } => {
                frame.set(to, &[]);
                for &(offset, piece) in pieces {
                    let start = piece.offset as usize;
                    frame.registers.copy_within(start..start + piece.size as usize, (to.offset + offset) as usize);
                }
                if let Some((part, bits)) = marker {
                    let marked = &mut frame.registers[(to.offset + part.offset) as usize..][..part.size() as usize];
                    marked.iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, bits)| *byte |= bits);
                }
            }
            Op::Mask { to, from, mask } => frame.set_word(to, frame.word(from) & mask),
            Op::Offset { to, base, offset } => frame.set_word(to, frame.word(base).wrapping_add(offset.into())),
            Op::Index { to, base, index, stride } => {
                let distance = signed(frame.word(index), index.size as u8 * 8).wrapping_mul(stride.into());
                frame.set_word(to, frame.word(base).wrapping_add_signed(distance));
            }
            Op::Compute { op, to, left, right, operand, result } => {
                frame.set_word(to, compute(op, frame.word(left), frame.word(right), operand, result)?);
            }
            Op::Overflowing { op, to, left, right, bits } => {
                let (wrapped, overflows) = overflowing(op, frame.word(left), frame.word(right), bits);
                frame.set(to, &(u128::from(wrapped) | u128::from(overflows) << (left.size * 8)).to_le_bytes());
            }
            Op::Select { to, condition, on_true, on_false } => {
                frame.set_word(to, frame.word(if frame.word(condition) != 0 { on_true } else { on_false }));
            }

            Op::AllocStack { to, size } => {
                let address = self.allocate(size.into(), BlockKind::StackSlot)?;
                self.frame.set_word(to, address);
            }
            Op::DeallocStack { address } => {
                self.memory.free(self.frame.word(address), BlockKind::StackSlot, self.trace())?;
            }
            Op::Load { to, address, ref layout } => match self.memory.read_word(frame.word(address)) {
                Ok(word) if to.size == 8 => frame.set_word(to, word),
                _ => frame.set(to, self.memory.read_value(frame.word(address), layout)?),
            },
            Op::Store { from, address } if from.size == 8 => {
                self.memory.write(frame.word(address), &frame.word(from).to_le_bytes())?;
            }
            Op::Store { from, address } => self.memory.write(frame.word(address), frame.bytes(from))?,
            Op::NoteStore { value, ref references, address } => {
                let address = frame.word(address);
                self.for_each_reference(value, references, |machine, held| {
                    machine.note_store(held, address);
                    Ok(())
                })?;
            }
            Op::NoteArrival(site) => self.note_arrival(site),
            Op::NoteValue { index, slot } => self.note_value(index, slot),
            Op::Deinitialise { address, size } => self.memory.deinitialise(frame.word(address), size.into())?,
            Op::BeginAccess { address, modifies, is_recorded } => {
                let address = frame.word(address);
                if self.accesses.iter().any(|&(open, is_modified)| open == address && (is_modified || modifies)) {
                    return Err(Stop::trap(messages::CONFLICTING_ACCESS));
                }
                self.accesses.extend(is_recorded.then_some((address, modifies)));
            }
            Op::EndAccess { address } => {
                let index = self.accesses.iter().rposition(|&(open, _)| open == frame.word(address));
                self.accesses.remove(index.ok_or_else(|| Stop::invalid("an access that is not open is ended"))?);
            }
            Op::CopyArray { to, from, count, ref element, is_move } => {
                let [to, from, count] = [to, from, count].map(|slot| frame.word(slot));
                self.copy_array(to, from, count, element, is_move)?;
            }
            Op::DestroyArray { start, count, ref element } => {
                let elements = Elements { start: frame.word(start), count: frame.word(count), layout: element };
                self.schedule_elements(elements);
                return self.run_tasks();
            }

            Op::Allocate { to, class, tail_count, residence } => {
                let tail_count = tail_count.map_or(0, |count| frame.word(count));
                let kind = if residence == Residence::Heap { BlockKind::Object } else { BlockKind::FrameObject };
                let object = self.allocate_object(class, tail_count, kind)?;
                self.frame.set_word(to, object);
                if residence == Residence::Lent {
                    self.memory.poke(object, IMMORTAL);
                }
                if residence != Residence::Heap {
                    self.frame_objects += 1;
                    self.adopt(object);
                }
            }
            Op::AllocateDynamic { to, metatype } => {
                let class = self.types.of_metatype(frame.word(metatype))?;
                let object = self.allocate_object(class, 0, BlockKind::Object)?;
                self.frame.set_word(to, object);
            }
            Op::MakeImmortal { object } => self.make_immortal(self.frame.word(object))?,
            Op::Deallocate { object } => self.deallocate(self.frame.word(object))?,
            Op::Retain { value, ref references } => self.for_each_reference(value, references, Self::retain)?,
            Op::Release { value, ref references } => return self.release_value(value, references),
            Op::Touch { value, ref references } => self.for_each_reference(value, references, Self::touch)?,
            Op::Upgrade { to, from, is_unowned } => {
                let strong = self.upgrade(self.frame.word(from), is_unowned)?;
                self.frame.set_word(to, strong);
            }
            Op::IsUnique { to, value, reference } => {
                let is_unique = self.is_unique(Held::within(self.frame.word(value), reference))?;
                self.frame.set_word(to, is_unique.into());
            }
            Op::UnshareBox { address } => self.unshare_box(self.frame.word(address))?,

            Op::TypeOf { to, object } => frame.set_word(to, self.memory.descriptor(frame.word(object))?.metatype()),
            Op::IsType { to, value, target, is_exact } => {
                let dynamic = self.dynamic_type(value)?;
                let passes = dynamic == target || !is_exact && self.types.is_subtype(dynamic, target);
                self.frame.set_word(to, passes.into());
            }
            Op::TypeName { to, metatype, is_qualified } => {
                let ty = self.types.type_of(self.types.of_metatype(frame.word(metatype))?);
                let name = self.module.declarations.reflected_name(ty, frame.word(is_qualified) != 0);
                let text = self.text(name.into())?;
                self.frame.set_word(to, text);
            }
            Op::LookUp { to, receiver, selector } => {
                let method = self.types.method(self.descriptor(receiver)?, selector)?;
                self.frame.set_word(to, method.address());
            }

            Op::Call(ref call) => return self.call(call),
            Op::Resume { token, is_abort } => return self.resume(self.frame.word(token), is_abort),
            Op::Yield { value, resume, unwind } => return self.suspend(value, resume, unwind),
            Op::Return { value } => return self.leave(value, false),
            Op::Throw { value } => return self.leave(value, true),

            Op::Jump(label) => self.jump(label)?,
            Op::Branch { condition, on_true, on_false } => {
                self.jump(if self.frame.word(condition) != 0 { on_true } else { on_false })?;
            }
            Op::SwitchCase { value, ref layout, ref labels } => self.switch_case(value, layout, labels)?,
            Op::SwitchNumber { value, ref cases, default } => {
                let found = cases.iter().find(|(number, _)| *number == frame.word(value));
                self.jump(found.map_or(default, |&(_, label)| label))?;
            }

            Op::Trap { condition: Some(condition), .. } if frame.word(condition) == 0 => {}
            Op::Trap { message, .. } => return Err(Stop::trap(message)),
            Op::Fatal { text, length } => {
                return Err(Stop::trap(String::from_utf8_lossy(
                    self.memory.read(frame.word(text), frame.word(length))?,
                )));
            }
            Op::FailCast { target } => {
                let target = self.module.declarations.reflected_name(target, true);
                return Err(Stop::trap(format!("{} '{target}'", messages::FAILED_CAST)));
            }
            Op::Invalid(ref message) => return Err(Stop::invalid(&**message)),
        }
        Ok(Flow::Next)
    }

    fn switch_case(&mut self, value: Slot, layout: &Layout, labels: &[Label]) -> Checked {
        let case = layout.as_enum().map(|cases| case_of(cases, self.frame.bytes(value)));
        let label = case.and_then(|case| labels.get(case as usize));
        self.jump(*label.ok_or_else(|| Stop::invalid(format!("the bits are no case of `{}`", layout.ty)))?)
    }

    fn descriptor(&self, value: Dynamic) -> Checked<Descriptor> {
        match value {
            Dynamic::Object(object) => self.memory.descriptor(self.frame.word(object)),
            Dynamic::Metatype(metatype) => self.types.of_metatype(self.frame.word(metatype)),
        }
    }

    fn dynamic_type(&self, value: Dynamic) -> Checked<Type> {
        let ty = self.types.type_of(self.descriptor(value)?);
        Ok(if let Dynamic::Metatype(_) = value { ty.metatype() } else { ty })
    }

    fn copy_array(&mut self, to: Address, from: Address, count: u64, element: &Layout, is_move: bool) -> Checked {
        let Some(last) = count.checked_sub(1) else { return Ok(()) };
        let stride = u64::from(element.stride());
        let size = last.saturating_mul(stride).saturating_add(element.size.into());
        self.memory.copy(to, from, size)?;
        if element.is_trivial() {
            Ok(())
        } else if is_move {
            let vacated = size.min(to.abs_diff(from));
            self.memory.deinitialise(if to < from { from + size - vacated } else { from }, vacated)
        } else {
            (0..count).try_for_each(|index| self.retain_at(to + index * stride, element))
        }
    }
}
