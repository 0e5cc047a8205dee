//! Infix operators and their precedence groups, which form a partial order.

use petgraph::algo::{has_path_connecting, toposort};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use silo_ir::{Diagnostic, Symbol, sym};

use super::ast::Ident;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Associativity {
    Left,
    Right,
    None,
}

#[derive(Clone)]
pub enum OperatorDeclaration {
    Infix { name: Ident, group: Option<Ident> },
    Group(GroupDeclaration),
}

#[derive(Clone)]
pub struct GroupDeclaration {
    pub name: Ident,
    pub associativity: Associativity,
    pub assignment: bool,
    pub higher_than: Vec<Ident>,
    pub lower_than: Vec<Ident>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct GroupId(NodeIndex);

pub struct Group {
    pub name: Symbol,
    associativity: Associativity,
    /// Whether its operators become part of an optional chain on their left.
    pub assignment: bool,
}

/// From the loosest to the tightest. `?` stands for the conditional operator and `as` for all casts.
const STANDARD: [(&str, Associativity, &str); 12] = [
    ("AssignmentPrecedence", Associativity::Right, "= *= /= %= += -= <<= >>= &= |= ^= &*= &+= &-= &<<= &>>="),
    ("FunctionArrowPrecedence", Associativity::Right, ""),
    ("TernaryPrecedence", Associativity::Right, "?"),
    ("LogicalDisjunctionPrecedence", Associativity::Left, "||"),
    ("LogicalConjunctionPrecedence", Associativity::Left, "&&"),
    ("ComparisonPrecedence", Associativity::None, "< <= > >= == != === !== ~="),
    ("NilCoalescingPrecedence", Associativity::Right, "??"),
    ("CastingPrecedence", Associativity::Left, "as"),
    ("RangeFormationPrecedence", Associativity::None, "..< ..."),
    ("AdditionPrecedence", Associativity::Left, "+ - &+ &- | ^"),
    ("MultiplicationPrecedence", Associativity::Left, "* / % &* &"),
    ("BitwiseShiftPrecedence", Associativity::None, "<< >> &<< &>>"),
];

#[derive(Default)]
pub struct Operators {
    /// An edge leads from a group to one that binds less tightly.
    groups: DiGraph<Group, ()>,
    groups_by_name: FxHashMap<Symbol, GroupId>,
    infix: FxHashMap<Symbol, GroupId>,
}

impl Operators {
    pub fn standard() -> Self {
        let mut table = Self::default();
        let mut looser = None;
        for (name, associativity, operators) in STANDARD {
            let group = table.add_group(Group { name: name.into(), associativity, assignment: looser.is_none() });
            if let Some(looser) = looser.replace(group.0) {
                table.groups.add_edge(group.0, looser, ());
            }
            table.infix.extend(operators.split_whitespace().map(|operator| (operator.into(), group)));
        }
        let default = Group { name: sym!("DefaultPrecedence"), associativity: Associativity::None, assignment: false };
        let default = table.add_group(default);
        table.groups.add_edge(default.0, table.infix[&sym!("?")].0, ());
        table
    }

    fn add_group(&mut self, group: Group) -> GroupId {
        let name = group.name;
        let id = GroupId(self.groups.add_node(group));
        self.groups_by_name.insert(name, id);
        id
    }

    /// Adds what a module declares, in any order.
    pub fn extended(mut self, declarations: &[OperatorDeclaration]) -> Result<Self, Vec<Diagnostic>> {
        let mut declared = FxHashMap::default();
        for declaration in declarations {
            if let OperatorDeclaration::Group(GroupDeclaration { name, associativity, assignment, .. }) = *declaration {
                declared.insert(self.add_group(Group { name: name.name, associativity, assignment }).0, name.span);
            }
        }
        super::all(declarations.iter().map(|declaration| self.relate(declaration).map_err(|error| vec![error])))?;
        if let Err(cycle) = toposort(&self.groups, None) {
            let span = declared.get(&cycle.node_id()).or_else(|| declared.values().min()).copied();
            let name = self.groups[cycle.node_id()].name;
            return Err(vec![Diagnostic::error(span, format!("precedence group '{name}' is higher than itself"))]);
        }
        Ok(self)
    }

    fn relate(&mut self, declaration: &OperatorDeclaration) -> Result<(), Diagnostic> {
        match declaration {
            OperatorDeclaration::Infix { name, group } => {
                let group = self.find_group(group.unwrap_or(Ident { name: sym!("DefaultPrecedence"), ..*name }))?;
                self.infix.insert(name.name, group);
            }
            OperatorDeclaration::Group(declaration) => {
                let group = self.find_group(declaration.name)?;
                for &looser in &declaration.higher_than {
                    self.groups.add_edge(group.0, self.find_group(looser)?.0, ());
                }
                for &tighter in &declaration.lower_than {
                    self.groups.add_edge(self.find_group(tighter)?.0, group.0, ());
                }
            }
        }
        Ok(())
    }

    fn find_group(&self, Ident { name, span }: Ident) -> Result<GroupId, Diagnostic> {
        let group = self.groups_by_name.get(&name).copied();
        group.ok_or_else(|| Diagnostic::error(span, format!("unknown precedence group '{name}'")))
    }

    pub fn infix(&self, operator: Symbol) -> Option<GroupId> {
        self.infix.get(&operator).copied()
    }

    pub fn group(&self, id: GroupId) -> &Group {
        &self.groups[id.0]
    }

    /// Which of two neighbouring operators takes the operand between them.
    pub fn associativity(&self, left: GroupId, right: GroupId) -> Associativity {
        if left == right {
            self.group(left).associativity
        } else if has_path_connecting(&self.groups, left.0, right.0, None) {
            Associativity::Left
        } else if has_path_connecting(&self.groups, right.0, left.0, None) {
            Associativity::Right
        } else {
            Associativity::None
        }
    }
}
