//! Runs small hand-written programs. A `Node` prints its name when it dies, and a `Leaf` prints `!` before that.

use silo_harness::interpreter::{Counts, Ending, Outcome, interpret_captured};
use silo_ir::verify::verify;
use silo_ir::{SourceMap, text};

/// What every `main` starts with.
const COMMON: &str = "%lone = function_ref @lone  \n  %put = function_ref @putchar
  %a = integer_literal $UInt8, 97 \n %b = integer_literal $UInt8, 98 \n %one = integer_literal $Int, 1";

fn run_module(attributes: &str, body: &str, others: &str) -> (Outcome, String) {
    let prelude = include_str!("prelude.sil");
    let main = format!("sil {attributes} @main : $() -> () {{\n{COMMON}\n{body}\nreturn undef\n}}");
    let mut sources = SourceMap::default();
    let file = sources.add("test.sil", format!("{prelude}\n{main}\n{others}"));
    let module = text::parse(&sources, file).unwrap_or_else(|errors| panic!("{}", errors[0].render(&sources, false)));
    let faults = verify(&module);
    assert!(faults.is_empty(), "{}", faults[0]);
    let (outcome, output) = interpret_captured(&module, b"", Some(1_000_000));
    (outcome, String::from_utf8(output).unwrap())
}

#[track_caller]
fn assert_prints(body: &str, others: &str, expected: &str) -> Outcome {
    let (outcome, output) = run_module("[ossa]", body, others);
    assert_eq!((outcome.status(), &*output), (0, expected), "{outcome:?}");
    outcome
}

/// `expected` must occur in this order in the first fault of a `main` without ownership.
#[track_caller]
fn assert_faults(body: &str, expected: &[&str]) {
    let (outcome, _) = run_module("", body, "");
    let fault = outcome.faults().next().unwrap_or_else(|| panic!("no fault: {outcome:?}")).to_string();
    let rest = expected.iter().try_fold(&*fault, |rest, part| Some(rest.split_once(part)?.1));
    assert!(rest.is_some(), "{fault}");
}

#[track_caller]
fn assert_traps(body: &str, expected: &str) {
    let (outcome, _) = run_module("[ossa]", body, "");
    assert!(matches!(&outcome.ending, Ending::Trapped(trap) if trap.to_string().contains(expected)), "{outcome:?}");
}

#[test]
fn an_owner_dies_before_its_fields_and_all_is_counted() {
    let body = "%inner = apply %lone(%b)
        %next = enum $Node?, #Optional.some!enumelt, %inner
        %make = function_ref @node
        %outer = apply %make(%a, %next)
        %copy = copy_value %outer
        destroy_value %outer
        apply %put(%b)
        destroy_value %copy";
    assert_eq!(assert_prints(body, "", "bab").counts, Counts { retains: 1, releases: 3, allocations: 2 });
}

#[test]
fn a_long_chain_dies_without_recursion() {
    let body = "%nil = enum $Node?, #Optional.none!enumelt
        %length = integer_literal $Int, 50000
        br head(%nil, %length)
    head(%chain : @owned $Node?, %left : $Int):
        switch_integer %left, case 0: done, default more
    more:
        %make = function_ref @node
        %node = apply %make(%a, %chain)
        %longer = enum $Node?, #Optional.some!enumelt, %node
        %fewer = builtin \"sub\"(%left, %one) : $Int
        br head(%longer, %fewer)
    done:
        destroy_value %chain";
    assert_prints(body, "", &"a".repeat(50000));
}

#[test]
fn block_arguments_are_passed_all_at_once() {
    let body = "br swap(%a, %b, %one)
    swap(%x : $UInt8, %y : $UInt8, %left : $Int):
        apply %put(%x)
        apply %put(%y)
        %fewer = builtin \"sub\"(%left, %one) : $Int
        %again = builtin \"cmp_eq\"(%left, %one) : $Bool
        cond_br %again, swap(%y, %x, %fewer), done
    done:";
    assert_prints(body, "", "abba");
}

#[test]
fn methods_casts_and_tagged_enums_see_the_dynamic_type() {
    let body = "%leaf = alloc_ref $Leaf
        %node = upcast %leaf to $Node
        %borrow = begin_borrow %node
        %name = ref_element_addr %borrow, #Node.name
        store %a to [trivial] %name
        %next = ref_element_addr %borrow, #Node.next
        %nil = enum $Node?, #Optional.none!enumelt
        store %nil to [init] %next
        %method = class_method %borrow, #Node.shout, $(@guaranteed Node) -> ()
        apply %method(%borrow)
        end_borrow %borrow
        checked_cast_br %node to Leaf, yes, no
    no(%other : @owned $Node):
        unreachable
    yes(%narrow : @owned $Leaf):
        %either = enum $Either, #Either.leaf!enumelt, %narrow
        %payload = unchecked_enum_data %either, #Either.leaf!enumelt
        apply %put(%b)
        destroy_value %payload";
    assert_prints(body, "", "!b!a");
}

#[test]
fn a_closure_owns_its_captures() {
    let body = "%node = apply %lone(%a)
        %show = function_ref @node_deinit
        %closure = partial_apply [callee_guaranteed] %show(%node)
        apply %closure()
        apply %put(%b)
        destroy_value %closure";
    assert_prints(body, "", "aba");
}

#[test]
fn a_coroutine_keeps_its_frame_while_the_caller_runs() {
    let body = "%accessor = function_ref @accessor
        (%address, %token) = begin_apply %accessor(%a)
        %first = load [trivial] %address
        apply %put(%first)
        store %b to [trivial] %address
        end_apply %token";
    let accessor = "sil [ossa] @accessor : $@yield_once (UInt8) -> @yields @inout UInt8 {
    bb0(%start : $UInt8):
        %slot = alloc_stack $UInt8
        store %start to [trivial] %slot
        yield %slot, resume resumed, unwind aborted
    resumed:
        %last = load [trivial] %slot
        %put = function_ref @putchar
        apply %put(%last)
        dealloc_stack %slot
        return undef
    aborted:
        dealloc_stack %slot
        unwind
    }";
    assert_prints(body, accessor, "ab");
}

#[test]
fn a_weak_reference_is_nil_once_its_object_dies() {
    let body = "%node = apply %lone(%a)
        %some = enum $Node?, #Optional.some!enumelt, %node
        %weak = weak_copy_value %some
        destroy_value %some
        %strong = strong_copy_weak_value %weak
        destroy_value %weak
        %name = select_enum %strong, case #Optional.none!enumelt: %b, default %a : $UInt8
        apply %put(%name)
        destroy_value %strong";
    assert_prints(body, "", "ab");
}

#[test]
fn padding_need_not_be_initialised() {
    let body = "%slot = alloc_stack $Padded
        %flag = struct_element_addr %slot, #Padded.flag
        %true = integer_literal $Bool, 1
        store %true to [trivial] %flag
        %number = struct_element_addr %slot, #Padded.number
        store %one to [trivial] %number
        load [trivial] %slot
        dealloc_stack %slot";
    assert_prints(body, "", "");
}

#[test]
fn the_runtime_and_c_maths_are_the_real_ones() {
    let body = "%two = float_literal $Double, 2.0
        %half = float_literal $Double, 0.5
        %pow = function_ref @pow
        %root = apply %pow(%two, %half)
        %describe = function_ref @silo_describe_double
        %length = apply %describe(%root)
        %result = function_ref @silo_result
        %text = apply %result()
        %write = function_ref @silo_write
        apply %write(%text, %length)";
    let declared = "sil @pow : $@convention(c) (Double, Double) -> Double
        sil @silo_describe_double : $@convention(c) (Double) -> Int
        sil @silo_result : $@convention(c) () -> Builtin.RawPointer
        sil @silo_write : $@convention(c) (Builtin.RawPointer, Int) -> ()";
    assert_prints(body, declared, "1.4142135623730951");
}

#[test]
fn what_a_global_holds_has_not_leaked() {
    let body = "%node = apply %lone(%a)
        %some = enum $Node?, #Optional.some!enumelt, %node
        %global = global_addr @kept
        store %some to [init] %global";
    assert!(assert_prints(body, "", "").cycles.is_empty());
}

#[test]
fn a_cycle_is_only_a_warning() {
    let body = "%node = apply %lone(%a)
        %borrow = begin_borrow %node
        %copy = copy_value %borrow
        %some = enum $Node?, #Optional.some!enumelt, %copy
        %next = ref_element_addr %borrow, #Node.next
        store %some to [assign] %next
        end_borrow %borrow
        destroy_value %node";
    assert_eq!(assert_prints(body, "", "").cycles.len(), 1);
}

#[test]
fn a_use_after_free_says_where_the_object_came_and_went() {
    let body = "%node = apply %lone(%a)
        %field = ref_element_addr %node, #Node.name
        strong_release %node
        load %field";
    let expected = ["use after free: reading an instance of `Node`", "load %field", "test.sil:"];
    assert_faults(
        body,
        &[&expected[..], &["allocated by", "alloc_ref", "@node", "freed by", "strong_release"]].concat(),
    );
}

#[test]
fn wrong_counts_are_found() {
    assert_faults(
        "%node = apply %lone(%a) \n strong_release %node \n strong_release %node",
        &["over-release", "freed by"],
    );
    assert_faults(
        "%node = apply %lone(%a) \n strong_release %node \n strong_retain %node",
        &["use after free: retaining"],
    );
    assert_faults("%node = apply %lone(%a) \n strong_retain %node \n strong_release %node", &["leak", "alloc_ref"]);
}

#[test]
fn wrong_uses_of_memory_are_found() {
    assert_faults(
        "%slot = alloc_stack $Int \n load %slot \n dealloc_stack %slot",
        &["uninitialised read", "stack slot"],
    );
    assert_faults("%node = alloc_ref $Node \n strong_release %node", &["uninitialised read: offset 8"]);
    let past_the_end = "%buffer = alloc_ref [tail_elems %one] $Buffer
        %first = ref_tail_addr %buffer, $Node
        %second = index_addr %first, %one
        load %second";
    assert_faults(past_the_end, &["out of bounds: reading offset 32"]);
    let empty =
        "%buffer = empty_ref $Buffer \n %count = ref_element_addr %buffer, #Buffer.count \n store %one to %count";
    assert_faults(empty, &["write to a constant"]);
}

#[test]
fn an_existential_opens_only_as_what_it_holds() {
    let body = "%any = init_existential_value %one, $Any \n open_existential_value %any to $Double";
    assert_faults(body, &["does not hold a `Double`"]);
}

#[test]
fn traps_name_their_line() {
    assert_traps(
        "builtin \"uadd_checked\"(%a, %a) : $UInt8 \n builtin \"sadd_checked\"(%a, %a) : $UInt8, loc \"a.swift\":7:1",
        "a.swift:7: Fatal error: arithmetic overflow",
    );
    assert_traps(
        "%node = apply %lone(%a) \n %leaf = unconditional_checked_cast %node to Leaf \n destroy_value %leaf",
        "cast",
    );
    let overlapping = "%global = global_addr @kept
        %outer = begin_access [modify] [dynamic] %global
        %inner = begin_access [read] [dynamic] %global
        end_access %inner
        end_access %outer";
    assert_traps(overlapping, "exclusive access");
}

#[test]
fn an_endless_loop_meets_the_limit() {
    assert!(matches!(run_module("", "br again \n again: \n br again \n never:", "").0.ending, Ending::OutOfSteps));
}
