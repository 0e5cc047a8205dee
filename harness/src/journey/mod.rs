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
        let mut columns = vec![column("source", "", &self.source(), true)];
        for (index, (snapshot, listing)) in snapshots.iter().zip(&listings).enumerate() {
            let earlier = &listings[index.saturating_sub(1)];
            let (lines, [added, removed]) = marked(earlier, listing);
            let size = format!("{} instructions", snapshot.body.all_insts().count());
            let summary = if index == 0 { size } else { format!("{size} <ins>+{added}</ins> <del>−{removed}</del>") };
            let content = format!(
                "<div class=\"graph\">{}</div><div class=\"text\">{lines}</div>",
                graph::svg(&snapshot.body, listing)
            );
            columns.push(column(snapshot.pass, &summary, &content, index == 0 || index + 1 == snapshots.len()));
        }
        let assembly =
            self.assembly.unwrap_or("The function is no longer in the program: it was inlined, or replaced.");
        let lines: String = assembly.lines().map(|line| ["<div>", &escape(line), "</div>"].concat()).collect();
        columns.push(column("assembly", "", &format!("<div class=\"text\">{lines}</div>"), true));

        let name = self.start.function.as_str();
        let body = format!(
            "<header><h1>{}</h1><p>Click a pass to open it, a value or a block to find its uses, a line to follow its source.</p>\
             <label><input type=\"checkbox\" id=\"removed\" checked> removed lines</label>\
             <label><input type=\"checkbox\" id=\"graphs\" checked> graphs</label></header>\n\
             <div class=\"columns\">\n{}</div>\n<script>\n{}</script>",
            escape(name),
            columns.concat(),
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

/// `summary` and `content` are markup.
fn column(title: &str, summary: &str, content: &str, is_open: bool) -> String {
    let state = if is_open { " open" } else { "" };
    format!(
        "<section class=\"column{state}\"><button><b>{}</b> {summary}</button><div class=\"body\">{content}</div></section>\n",
        escape(title)
    )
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
