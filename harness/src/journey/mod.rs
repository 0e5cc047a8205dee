//! One page that follows a function from its source, through each pass that changes it, to assembly.

mod graph;
mod listing;

use silo_ir::{Function, Location, Module, SourceMap, Symbol, text};
use silo_opt::Snapshot;
use similar::{Algorithm, DiffTag};

use crate::report::html::{escape, page};
use listing::{Line, Listing};

/// The lines of source that are shown around those which the function was made from.
const MARGIN: u32 = 2;

pub struct Journey<'a> {
    pub sources: &'a SourceMap,
    /// The function before any pass.
    pub start: Snapshot,
    pub snapshots: Vec<&'a Snapshot>,
    /// Absent if the function is not in the program at its end.
    pub assembly: Option<&'a str>,
}

impl Journey<'_> {
    pub fn html(&self) -> String {
        let snapshots: Vec<_> = std::iter::once(&self.start).chain(self.snapshots.iter().copied()).collect();
        let listings: Vec<_> = snapshots.iter().map(|snapshot| Listing::new(&snapshot.body, &snapshot.text)).collect();
        let count = |snapshot: &Snapshot| snapshot.body.all_insts().count();
        let largest = snapshots.iter().map(|snapshot| count(snapshot)).max().unwrap_or(1);
        let mut columns = vec![Column { title: "source", content: self.source(), is_open: true, ..Column::default() }];
        for (index, (snapshot, listing)) in snapshots.iter().zip(&listings).enumerate() {
            let (lines, [added, removed]) = marked(&listings[index.saturating_sub(1)], listing);
            let graph = graph::svg(&snapshot.body, listing);
            columns.push(Column {
                title: snapshot.pass,
                size: format!("{} instructions", count(snapshot)),
                changes: if index == 0 {
                    String::new()
                } else {
                    format!("<ins>+{added}</ins> <del>−{removed}</del>")
                },
                percent: 100 * count(snapshot) / largest,
                content: format!("<div class=\"graph\">{graph}</div><div class=\"text\">{lines}</div>"),
                is_open: index == 1.min(snapshots.len() - 1),
            });
        }
        let assembly =
            self.assembly.unwrap_or("The function is no longer in the program: it was inlined, or replaced.");
        let lines: String = assembly.lines().map(|line| ["<div>", &escape(line), "</div>"].concat()).collect();
        let content = format!("<div class=\"text\">{lines}</div>");
        columns.push(Column { title: "assembly", content, ..Column::default() });

        let name = self.start.function.as_str();
        let body = format!(
            "<header><h1>{}</h1>\
             <p>Click a pass to show it, and Shift-click to add it; ↑ and ↓ step. Click a value or a block to find its \
             uses, and a line to follow its source.</p>\
             <label><input type=\"checkbox\" id=\"removed\" checked> removed lines</label>\
             <label><input type=\"checkbox\" id=\"graphs\" checked> graphs</label></header>\n\
             <div class=\"columns\"><nav>\n{}</nav>\n{}</div>\n<script>\n{}</script>",
            escape(name),
            columns.iter().map(Column::button).collect::<String>(),
            columns.iter().map(Column::section).collect::<String>(),
            include_str!("journey.js"),
        );
        page(name, include_str!("journey.css"), &body)
    }

    /// The lines that the function's code comes from at any stage.
    fn source(&self) -> String {
        let bodies = std::iter::once(&self.start).chain(self.snapshots.iter().copied()).map(|snapshot| &snapshot.body);
        let locations = bodies.flat_map(|body| body.all_insts().filter_map(|inst| body[inst].location?.in_user_code()));
        let mut shown = std::collections::BTreeSet::new();
        for Location { file, line, .. } in locations {
            shown.extend((line.saturating_sub(MARGIN).max(1)..=line.saturating_add(MARGIN)).map(|line| (file, line)));
        }
        let (mut html, mut previous) = (String::new(), None);
        for (file, line) in shown {
            let Some(span) = self.sources.span(Location::new(file, line, 1)) else { continue };
            if previous.replace((file, line)) != Some((file, line - 1)) {
                html += &format!("<div class=\"label\">{}</div>", escape(file.as_str()));
            }
            let text = self.sources.file(span.file).text[span.start as usize..].lines().next().unwrap_or_default();
            html += &format!("<div{}><small>{line:>4}</small> {}</div>", origin(Some((file, line))), escape(text));
        }
        format!("<div class=\"text\">{html}</div>")
    }
}

fn origin(line: Option<(Symbol, u32)>) -> String {
    line.map(|(file, line)| format!(" data-line=\"{}:{line}\"", escape(file.as_str()))).unwrap_or_default()
}

#[derive(Default)]
struct Column {
    title: &'static str,
    size: String,
    /// Markup, as `content` is.
    changes: String,
    /// Of the most instructions that the function ever has.
    percent: usize,
    content: String,
    is_open: bool,
}

impl Column {
    fn button(&self) -> String {
        let Self { size, changes, percent, is_open, .. } = self;
        format!(
            "<button aria-pressed=\"{is_open}\" title=\"{size}\" style=\"--size:{percent}%\">{}<span>{changes}</span></button>\n",
            escape(self.title)
        )
    }

    fn section(&self) -> String {
        let Self { size, changes, content, .. } = self;
        format!(
            "<section class=\"column\"{}><h2><b>{}</b> {size} {changes}</h2><div class=\"body\">{content}</div></section>\n",
            if self.is_open { "" } else { " hidden" },
            escape(self.title),
        )
    }
}

/// The lines of `listing` among those that it no longer has, and how many are new and gone.
fn marked(earlier: &Listing, listing: &Listing) -> (String, [usize; 2]) {
    let [old, new] = [earlier, listing].map(|listing| listing.lines.iter().map(Line::shape).collect::<Vec<_>>());
    let (mut html, mut counts) = (String::new(), [0; 2]);
    for change in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, gone, kept) = change.as_tag_tuple();
        if tag != DiffTag::Equal {
            counts = [counts[0] + kept.len(), counts[1] + gone.len()];
            html.extend(
                earlier.lines[gone].iter().map(|line| ["<div class=\"gone\">", &escape(&line.text), "</div>"].concat()),
            );
        }
        html.extend(listing.lines[kept].iter().map(|line| line.html(tag != DiffTag::Equal)));
    }
    (html, counts)
}

/// The control-flow graphs of some functions, for Graphviz.
pub fn dot<'a>(module: &Module, functions: impl Iterator<Item = &'a Function>) -> String {
    let graphs = functions.map(|func| graph::dot(func, &Listing::new(func, &text::print_function(module, func))));
    graphs.collect()
}
