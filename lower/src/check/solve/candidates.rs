//! The meanings that a site could have, going by names and labels alone.

use std::borrow::Cow;
use std::sync::Arc;

use silo_ir::{ParameterConvention, Symbol, Type, TypeList, sym};

use super::arguments::{Scan, Slots, match_arguments, match_backward};
use super::{Candidate, Constraint, Literal, Lookup, Origin, Reason, Site, SiteId, Solved, Solver, Target, as_var};
use crate::check::generics::Generics;
use crate::check::index::ValueName;
use crate::check::lookup::Fixity;
use crate::check::special;
use crate::syntax::ast::Modifiers;
use crate::typed::{Member, Owner, Param, Passing, Program};

/// What every kind of target has, in terms of its own generic parameters.
pub(super) struct Shape<'a> {
    pub generics: Option<Arc<Generics>>,
    pub owner: Option<Owner>,
    pub params: Cow<'a, [Param]>,
    pub result: Type,
}

fn plain_param(label: Option<Symbol>, ty: Type) -> Param {
    let passing = Passing::Default;
    Param { label, ty, passing, has_default: false, is_variadic: false, is_autoclosure: false, is_escaping: true }
}

impl<'a> Solver<'a> {
    /// `None` for a variable whose type is being inferred from this very use.
    pub(super) fn shape(&self, target: &Target) -> Option<Shape<'a>> {
        let value = |result| Shape { generics: None, owner: None, params: Cow::Borrowed(&[]), result };
        Some(match *target {
            Target::Member(member) => {
                let (header, generics) = self.checker.header(member)?;
                Shape {
                    generics: Some(generics.clone()),
                    owner: header.owner,
                    params: Cow::Borrowed(&header.params),
                    result: header.result,
                }
            }
            Target::Case { nominal, index } => self.case_shape(nominal, index as usize),
            Target::Nested(_, ref nested) => {
                let signature = &nested.signature;
                Shape {
                    generics: Some(signature.generics.clone()),
                    params: signature.params.clone().into(),
                    ..value(signature.result)
                }
            }
            Target::Function(ty) => {
                let function = ty.as_function()?;
                let params = function.params.iter().map(|param| Param {
                    passing: if param.convention == ParameterConvention::Inout {
                        Passing::Inout
                    } else {
                        Passing::Default
                    },
                    is_variadic: special::variadic_array(param.ty).is_some(),
                    ..plain_param(None, special::variadic_array(param.ty).unwrap_or(param.ty))
                });
                Shape { params: params.collect(), ..value(function.result()) }
            }
            Target::Element(_, ty) => value(ty),
            Target::Optional { ty, is_forced } => value(self.shallow(ty).wrapped().filter(|_| is_forced).unwrap_or(ty)),
        })
    }

    fn case_shape(&self, nominal: Symbol, index: usize) -> Shape<'a> {
        let entry = &self.checker.index.types[&nominal];
        let written = entry.cases[index].1.payload;
        let types: TypeList = match (self.checker.nominal(nominal).cases[index].payload, written) {
            (Some(only), [param]) if param.label.is_none() => [only].into_iter().collect(),
            (payload, _) => payload.map(special::children).unwrap_or_default(),
        };
        let params = written
            .iter()
            .zip(types)
            .map(|(param, ty)| Param { has_default: param.default.is_some(), ..plain_param(param.label, ty) });
        let self_type = self.checker.self_type(nominal);
        Shape {
            generics: Some(self.checker.generics_of(Some(entry.context()))),
            owner: Some(Owner { nominal, self_type, generic_count: entry.param_names.len() as u32, is_static: true }),
            params: params.collect(),
            result: self_type,
        }
    }

    /// Whether the target itself takes arguments.
    pub(super) fn is_callable(&self, target: &Target) -> bool {
        match *target {
            Target::Member(Member::Func(_)) | Target::Nested(..) | Target::Function(_) => true,
            Target::Member(Member::Storage(id)) => self.checker.index.storages[id].variable().is_none(),
            Target::Case { nominal, index } => {
                !self.checker.index.types[&nominal].cases[index as usize].1.payload.is_empty()
            }
            Target::Element(..) | Target::Optional { .. } => false,
        }
    }

    pub(super) fn slots(&self, site: &Site, params: &[Param]) -> Option<Slots> {
        let one_each = || (0..params.len()).map(|position| position..position + 1).collect();
        let labels = params.iter().map(|param| param.label);
        match (&site.args, &site.labels) {
            (args, Some(written)) => (labels.eq(written.iter().copied())
                && args.as_ref().is_none_or(|args| args.len() == params.len()))
            .then(one_each),
            (Some(args), _) if site.is_operator() => (args.len() == params.len()).then(one_each),
            (Some(args), _) if site.requirement.is_some() => labels.eq(args.iter().map(|arg| arg.label)).then(one_each),
            (Some(args), _) => match_arguments(params, args),
            (None, None) => Some(one_each()),
        }
    }

    /// Whether a target could take the site's arguments, whatever their types.
    pub fn fits_labels(&self, site: &Site, target: &Target) -> bool {
        let Some(shape) = self.shape(target) else { return true };
        if self.is_callable(target) {
            return self.slots(site, &shape.params).is_some();
        }
        let ty = self.unwrapped(shape.result);
        site.args.is_none()
            || ty.as_nominal().is_none()
            || !self.checker.members_named(&self.generics, ty, sym!("callAsFunction")).is_empty()
    }

    pub(super) fn candidates(&self, id: SiteId) -> Solved<Vec<Candidate>> {
        let site = &self.sites[id.0];
        let span = site.name.span;
        let mut all = self.look_up(site)?;
        if self.is_in_library(site) {
            all.retain(|candidate| {
                candidate.target.member().is_none_or(|member| self.checker.is_library_member(member))
            });
        }
        let is_accessible = |candidate: &Candidate| match (&candidate.target, site.requirement) {
            (&Target::Member(member), Some((requirement, _))) => self.checker.can_witness(member, requirement),
            (&Target::Member(member), None) => {
                self.checker.index.may_access(member, [Modifiers::PRIVATE, Modifiers::FILEPRIVATE], self.context, span)
            }
            _ => true,
        };
        let (usable, hidden): (Vec<_>, Vec<_>) = all.into_iter().partition(is_accessible);
        let fits = |candidates: &[Candidate]| candidates.iter().any(|each| self.fits_labels(site, &each.target));
        if !hidden.is_empty() && (usable.is_empty() || fits(&hidden) && !fits(&usable)) {
            return Err(self.fail(Reason::Other(crate::check::access::private_here(site.name).into()), span));
        }
        let mut all = usable;
        let is_variable = |candidate: &Candidate| !self.is_callable(&candidate.target);
        if site.args.is_none() && site.labels.is_none() && all.iter().any(is_variable) {
            all.retain(is_variable);
        }
        let fitting = all.extract_if(.., |candidate| self.fits_labels(site, &candidate.target));
        let fitting: Vec<_> = fitting
            .flat_map(|candidate| {
                self.scans(site, &candidate.target).iter().map(move |&scan| Candidate { scan, ..candidate.clone() })
            })
            .collect();
        if fitting.is_empty() { Err(self.wrong_labels(site, &all)) } else { Ok(fitting) }
    }

    /// The ways in which a target that fits could take the site's arguments.
    fn scans(&self, site: &Site, target: &Target) -> &'static [Scan] {
        let differ = || {
            let args = site.args.as_ref().filter(|args| args.last().is_some_and(|last| last.is_trailing))?;
            let params = self.shape(target)?.params;
            Some(match_backward(&params, args)? != self.slots(site, &params)?)
        };
        if differ() == Some(true) { &[Scan::Backward, Scan::Fallback] } else { &[Scan::Forward] }
    }

    /// The library's code and conformances do not see what a program adds to its types.
    fn is_in_library(&self, site: &Site) -> bool {
        let index = &self.checker.index;
        let conformance = site.requirement.and(self.context).map(|context| index.contexts[context].decl.span);
        index.is_library(conformance.unwrap_or(site.name.span))
    }

    pub(super) fn look_up(&self, site: &Site) -> Solved<Vec<Candidate>> {
        let name = site.name.name;
        let (base, name, found) = match site.lookup {
            Lookup::Given(ref candidates) => return Ok(candidates.clone()),
            Lookup::Operator(fixity) => return Ok(self.operators(site, fixity)),
            Lookup::Member(base) => (base, name, self.members(self.shallow(base), site.name)),
            Lookup::Implicit(base) => (self.unwrapped(base).metatype(), name, self.implicit_members(base, site)),
            Lookup::Callee(callee) => {
                let callee = self.shallow(callee);
                if callee.as_function().is_some() {
                    return Ok(vec![Candidate::new(Target::Function(callee), None)]);
                }
                let name = if callee.instance().is_some() { sym!("init") } else { sym!("callAsFunction") };
                (callee, name, self.members(callee, crate::syntax::ast::Ident { name, ..site.name }))
            }
        };
        if found.is_empty() {
            Err(self.fail(Reason::NoMember(self.resolve(base), name), site.name.span))
        } else {
            Ok(found)
        }
    }

    pub fn members(&self, base: Type, name: crate::syntax::ast::Ident) -> Vec<Candidate> {
        if let Some(elements) = base.as_tuple() {
            let is_named = |(position, element): &(u32, &silo_ir::TupleElement)| {
                element.label == Some(name.name) || name.name.as_str().parse() == Ok(*position)
            };
            let found = (0..).zip(elements).find(is_named);
            return found
                .map(|(position, element)| Candidate::new(Target::Element(position, element.ty), Some(base)))
                .into_iter()
                .collect();
        }
        let instance = base.instance().map(|instance| self.shallow(instance));
        let all = self.checker.members_named(&self.generics, instance.unwrap_or(base), name.name).into_iter();
        all.filter(|&value| {
            self.checker.is_static_member(value, name.name) == instance.is_some()
                && !self.checker.is_hidden(value, name)
        })
        .map(|value| Candidate::new(value.into(), Some(base)))
        .collect()
    }

    /// Where the type is an existential or still unknown, a protocol's extension may supply the type with the member.
    fn implicit_members(&self, base: Type, site: &Site) -> Vec<Candidate> {
        let base = self.shallow(base);
        let protocols = match (base.as_existential(), as_var(base)) {
            (Some(_), _) => base,
            (_, Some(var)) => Type::existential(self.protocols_above(var)),
            _ => {
                let mut found = self.members(base.metatype(), site.name);
                if found.is_empty() || site.name.name == sym!("init") {
                    found.splice(
                        0..0,
                        base.wrapped().map(|wrapped| self.implicit_members(wrapped, site)).unwrap_or_default(),
                    );
                }
                return found;
            }
        };
        let all = self.checker.members_named(&self.generics, protocols, site.name.name).into_iter();
        all.filter(|&value| self.checker.is_static_member(value, site.name.name) && self.checker.is_in_extension(value))
            .map(|value| Candidate::new(value.into(), None))
            .collect()
    }

    /// The protocols that a variable, or one that it converts to, must conform to.
    fn protocols_above(&self, var: super::VarId) -> Vec<Symbol> {
        let above = self.constraints_on(var).filter_map(|constraint| match *constraint {
            Constraint::Convert(_, to, _) => as_var(self.shallow(to)).filter(|&other| other != var),
            _ => None,
        });
        let constraints = above.chain([var]).flat_map(|var| self.constraints_on(var));
        constraints
            .filter_map(
                |constraint| if let Constraint::Conforms(_, protocol) = constraint { Some(*protocol) } else { None },
            )
            .collect()
    }

    /// Operators are found in the types of the operands and of the result, and among the globals.
    fn operators(&self, site: &Site, fixity: Fixity) -> Vec<Candidate> {
        let operands = self.operands(site).unwrap_or_default();
        let mut owners: Vec<_> = operands.iter().copied().filter(|&ty| self.origin(ty).is_none()).collect();
        owners.extend(site.requirement.map(|(_, conformer)| conformer));
        if owners.is_empty()
            || self.may_follow_result(site)
            || operands.iter().any(|&ty| self.origin(ty) == Some(Origin::Implicit))
        {
            let result = self.shallow(site.result);
            let result =
                result.as_function().filter(|_| site.args.is_none()).map_or(result, |function| function.result());
            owners
                .extend(as_var(self.shallow(result)).map_or(vec![self.shallow(result)], |var| self.bounds(var).upper));
            // `a..<b` is an operator of the range's bound.
            owners.extend(owners.clone().into_iter().flat_map(special::children).map(|ty| self.shallow(ty)));
        }
        owners.extend(owners.clone().into_iter().map(|ty| self.unwrapped(ty)));
        for operand in operands {
            let Some(Origin::Literal(literal)) = self.origin(operand) else { continue };
            // `[0] + set` joins an array and a sequence, although the literal could be a set.
            let may_join = site.name.name == sym!("+") && !matches!(literal, Literal::Integer | Literal::Float);
            let is_anchored = site.args.iter().flatten().any(|arg| self.can_express(self.unwrapped(arg.ty), literal))
                || self.origin(site.result).is_some() && owners.iter().any(|&owner| self.can_express(owner, literal));
            if may_join || !is_anchored {
                owners.extend(literal.usual_types());
            }
        }
        // With nothing to go by, as in `.low ... .high`, only a range or a negation can be meant.
        if owners.is_empty() {
            owners.push(if fixity == Fixity::Prefix && site.name.name == sym!("!") {
                special::bool()
            } else {
                Type::existential([sym!("Comparable")])
            });
        }
        let mut found: Vec<ValueName> = Vec::new();
        for (position, &owner) in owners.iter().enumerate() {
            if !owners[..position].contains(&owner) && as_var(owner).is_none() {
                let fresh = self.checker.members_named(&self.generics, owner, site.name.name);
                found.extend(fresh.into_iter().filter(|value| !found.contains(value)).collect::<Vec<_>>());
            }
        }
        found.extend(
            self.checker
                .index
                .global_namespaces(site.name.name, site.name.span)
                .flat_map(|names| names.values_named(site.name.name)),
        );
        let has_fixity = |value: &ValueName| match *value {
            ValueName::Member(Member::Func(id)) => site.args.is_none() || self.checker.fixity(id) == fixity,
            _ => false,
        };
        found.into_iter().filter(has_fixity).map(|value| Candidate::new(value.into(), None)).collect()
    }
}
