//! One graph of all that can run: functions, dynamic calls and releases. Effects flow against its edges.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{
    BuiltinType, Declarations, FunctionAttributes, Module, OrderedSet, Representation, Type, TypeClass, TypeKind,
};

use super::scan::Scan;
use super::{Code, SideEffects};
use crate::analysis::{Access, Region};

/// A class or a box with a longer spelling owns nothing unless the program makes one. The types of the fields of
/// `class Nest<T> { var next: Nest<(T, T)>? }` would otherwise grow without end.
const LARGEST_ASSUMED: u32 = 12;

#[derive(Default)]
pub(super) struct CodeGraph {
    /// In the order of their nodes.
    codes: OrderedSet<Code>,
    /// Each node has the effects of its own instructions.
    graph: DiGraph<SideEffects, ()>,
    /// For each static type, those that its values may really have.
    variants: FxHashMap<Type, Vec<Type>>,
}

impl CodeGraph {
    pub(super) fn new(module: &Module, scans: &mut [Scan]) -> Self {
        let mut this = Self::default();
        for (func, scan) in module.functions.values().zip(&mut *scans) {
            let code = Code::Function(func.name);
            *this.effects(code) = std::mem::take(&mut scan.effects);
            scan.runs.iter().for_each(|&other| this.link(code, other));
            scan.targets.iter().for_each(|&(value, target)| this.link(value, target));
            scan.captures.iter().for_each(|&(closure, part)| this.link(Code::Release(closure), Code::Release(part)));
            scan.disguises.iter().for_each(|&(outer, inner)| this.add_variant(outer, inner));
            if func.attributes.contains(FunctionAttributes::EXPORTED) {
                this.link(Code::Foreign, code);
            }
            // C may call a closure that it is given as a block.
            if func.signature().representation == Representation::C {
                let given = func.signature().types().map(|ty| ty.wrapped().unwrap_or(ty));
                given
                    .filter(|ty| ty.as_function().is_some())
                    .for_each(|ty| this.link(Code::Foreign, Code::of_type(ty)));
            }
        }
        this.add_tables(module);
        let declarations = &module.declarations;
        let watched = this.references(scans.iter().flat_map(|scan| &scan.watched).copied().collect(), declarations);
        watched.into_iter().filter(|&ty| !is_anonymous(ty, declarations)).for_each(|ty| this.make_observable(ty));
        this.add_owned_parts(module, &scans.iter().flat_map(|scan| &scan.allocated).copied().collect());
        this.name_references(declarations);

        *this.effects(Code::Unknown) = SideEffects::unknown();
        this.effects(Code::Foreign).is_observable = true;
        for code in [Code::Foreign, Code::CapturedAddress] {
            this.effects(code).record(Region::Raw, Access::MODIFY);
        }
        this
    }

    fn node(&mut self, code: Code) -> NodeIndex {
        let (index, is_new) = self.codes.insert_full(code);
        if is_new { self.graph.add_node(SideEffects::default()) } else { NodeIndex::new(index) }
    }

    fn effects(&mut self, code: Code) -> &mut SideEffects {
        let node = self.node(code);
        &mut self.graph[node]
    }

    fn link(&mut self, from: Code, to: Code) {
        let (from, to) = (self.node(from), self.node(to));
        self.graph.add_edge(from, to, ());
    }

    fn add_variant(&mut self, outer: Type, inner: Type) {
        self.link(Code::Release(outer), Code::Release(inner));
        self.variants.entry(outer).or_default().push(inner);
    }

    fn add_tables(&mut self, module: &Module) {
        for (&dynamic, table) in &module.vtables {
            table.methods.iter().for_each(|(&selector, &name)| self.link(Code::Method(selector), Code::Function(name)));
            for ancestor in module.declarations.ancestry(dynamic) {
                self.add_variant(ancestor, dynamic);
                if let Some(deinit) = module.vtable(ancestor).and_then(|table| table.deinit) {
                    self.link(Code::Release(dynamic), Code::Function(deinit));
                    self.make_observable(dynamic);
                }
            }
        }
    }

    /// Makes the release of each type lead to that of what its declaration says it owns.
    fn add_owned_parts(&mut self, module: &Module, allocated: &FxHashSet<Type>) {
        let declarations = &module.declarations;
        let mut next = 0;
        while let Some(&code) = self.codes.get_index(next) {
            next += 1;
            let Code::Release(ty) = code else { continue };
            let is_object = declarations.class(ty).is_some() || ty.box_content().is_some();
            if is_object && ty.size() > LARGEST_ASSUMED && !allocated.contains(&ty) && !module.vtables.contains_key(&ty)
            {
                continue;
            }
            let fields = declarations.ancestry(ty).flat_map(|owner| declarations.field_types(owner));
            let contents = ty.box_content().into_iter().chain(declarations.tail_type(ty));
            for part in fields.chain(contents).chain(declarations.payload_types(ty)) {
                if !declarations.is_trivial(part) {
                    self.link(code, Code::Release(part));
                }
            }
        }
    }

    /// The types of all the references that values of these types may directly hold or be.
    fn references(&self, mut pending: Vec<Type>, declarations: &Declarations) -> Vec<Type> {
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(ty) = pending.pop() {
            if declarations.is_trivial(ty) || !seen.insert(ty) {
                continue;
            }
            match declarations.type_class(ty) {
                TypeClass::Struct | TypeClass::Tuple => pending.extend(declarations.field_types(ty)),
                TypeClass::Enum => pending.extend(declarations.payload_types(ty)),
                _ => {
                    found.push(ty);
                    pending.extend(self.variants.get(&ty).into_iter().flatten());
                }
            }
        }
        found
    }

    /// Says which references each release frees itself, and which each uniqueness test may be of.
    fn name_references(&mut self, declarations: &Declarations) {
        for index in 0..self.codes.len() {
            match self.codes[index] {
                code @ Code::Release(ty) if declarations.class(ty).is_some() || is_anonymous(ty, declarations) => {
                    self.effects(code).frees.extend(declarations.ancestry(ty));
                }
                code @ Code::Test(ty) => {
                    let tested = self.references(vec![ty], declarations);
                    let is_seen = tested.iter().any(|&ty| !is_anonymous(ty, declarations));
                    let effects = self.effects(code);
                    (effects.is_observable, effects.releases_observably) = (is_seen, is_seen);
                    effects.tests.extend(tested);
                }
                _ => {}
            }
        }
    }

    fn make_observable(&mut self, ty: Type) {
        let effects = self.effects(Code::Release(ty));
        (effects.is_observable, effects.releases_observably) = (true, true);
    }

    /// The effects of each strongly connected component, and the component of each piece of code.
    pub(super) fn solve(mut self) -> (Vec<SideEffects>, FxHashMap<Code, usize>) {
        let mut solved: Vec<SideEffects> = Vec::new();
        let mut component_of = vec![usize::MAX; self.codes.len()];
        // Components come after all that they lead to.
        for members in kosaraju_scc(&self.graph) {
            let component = solved.len();
            members.iter().for_each(|member| component_of[member.index()] = component);
            let mut effects = std::mem::take(&mut self.graph[members[0]]);
            members[1..].iter().for_each(|&member| effects.merge(&self.graph[member]));

            let successors = members.iter().flat_map(|&member| self.graph.neighbors(member));
            let mut reached: Vec<usize> = successors.map(|next| component_of[next.index()]).collect();
            reached.sort_unstable();
            reached.dedup();
            let is_function = |member: &NodeIndex| matches!(self.codes[member.index()], Code::Function(_));
            // Recursion may never end.
            effects.is_observable |=
                reached.pop_if(|last| *last == component).is_some() && members.iter().any(is_function);
            reached.into_iter().for_each(|below| effects.merge(&solved[below]));
            solved.push(effects);
        }
        (solved, self.codes.into_iter().zip(component_of).collect())
    }
}

/// Whether a reference has no identity that a program can see: it is weak, or it is the storage of a value type.
fn is_anonymous(ty: Type, declarations: &Declarations) -> bool {
    matches!(ty.kind(), TypeKind::Reference { .. } | TypeKind::Box(_) | TypeKind::Builtin(BuiltinType::BridgeObject))
        || declarations.tail_type(ty).is_some()
}
