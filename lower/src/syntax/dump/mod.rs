//! The syntax tree as S-expressions, with one statement or member to a line.

mod declarations;
mod expressions;
mod statements;

use std::fmt::Display;

use super::ast::File;

pub fn dump(files: &[File<'_>]) -> String {
    let mut text = String::new();
    for statement in files.iter().flat_map(|file| file.statements) {
        statement.tree().write(&mut text, 0);
        text.push('\n');
    }
    text
}

/// A word, or a list that starts with one.
struct Tree {
    head: String,
    is_list: bool,
    on_own_line: bool,
    children: Vec<Tree>,
}

trait Dump {
    fn tree(&self) -> Tree;
}

fn word(text: impl Display) -> Tree {
    Tree { head: text.to_string(), is_list: false, on_own_line: false, children: Vec::new() }
}

fn list(head: impl Display) -> Tree {
    Tree { is_list: true, ..word(head) }
}

impl Tree {
    fn push(mut self, child: Tree) -> Self {
        self.children.push(child);
        self
    }

    fn with(self, child: &impl Dump) -> Self {
        self.push(child.tree())
    }

    fn with_all<'a, T: Dump + 'a>(self, children: impl IntoIterator<Item = &'a T>) -> Self {
        children.into_iter().fold(self, Self::with)
    }

    /// Adds `(head children…)`, unless there are none.
    fn group<'a, T: Dump + 'a>(self, head: &str, children: impl IntoIterator<Item = &'a T>) -> Self {
        let group = list(head).with_all(children);
        if group.children.is_empty() { self } else { self.push(group) }
    }

    fn words(self, words: impl IntoIterator<Item = impl Display>) -> Self {
        words.into_iter().map(word).fold(self, Self::push)
    }

    fn flag(self, name: &str, is_set: bool) -> Self {
        self.words(is_set.then_some(name))
    }

    fn lines<'a, T: Dump + 'a>(self, children: impl IntoIterator<Item = &'a T>) -> Self {
        children.into_iter().map(|child| Tree { on_own_line: true, ..child.tree() }).fold(self, Self::push)
    }

    /// Wraps the tree in its label, if it has one.
    fn labelled(self, label: Option<impl Display>) -> Self {
        match label {
            Some(label) => list(format_args!("{label}:")).push(self),
            None => self,
        }
    }

    fn write(&self, text: &mut String, depth: usize) {
        let is_list = self.is_list || !self.children.is_empty();
        text.extend(is_list.then_some('('));
        text.push_str(&self.head);
        for child in &self.children {
            let depth = depth + usize::from(child.on_own_line);
            text.push(if child.on_own_line { '\n' } else { ' ' });
            text.extend(std::iter::repeat_n("  ", if child.on_own_line { depth } else { 0 }));
            child.write(text, depth);
        }
        text.extend(is_list.then_some(')'));
    }
}

/// The name of a variant without fields.
fn lowercase(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}
