//! Draws a function's blocks and the branches between them.

use cranelift_entity::SecondaryMap;
use silo_ir::analysis::Cfg;
use silo_ir::{Block, Function};

use super::listing::Listing;
use crate::report::html::escape;

const NODE: (usize, usize) = (44, 16);
const PITCH: (usize, usize) = (54, 32);
/// Room on each side for the edges that go round.
const GUTTER: usize = 36;

/// Each block lies one row below the lowest that leads forward to it, and as near as it can be under the first.
pub fn svg(func: &Function, listing: &Listing) -> String {
    let cfg = Cfg::new(func);
    let mut cells = SecondaryMap::<Block, (usize, usize)>::new();
    let mut taken = rustc_hash::FxHashSet::default();
    for &block in cfg.reverse_postorder() {
        let earlier = || {
            cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from) && cfg.rank(from) < cfg.rank(block))
        };
        let row = earlier().map(|&from| cells[from].1 + 1).max().unwrap_or(0);
        let wanted = earlier().map(|&from| cells[from].0).min().unwrap_or(0);
        cells[block] = ((wanted..).find(|&column| taken.insert((column, row))).unwrap_or(wanted), row);
    }
    let corner = |block: Block| (GUTTER + cells[block].0 * PITCH.0, 4 + cells[block].1 * PITCH.1);

    let (mut edges, mut nodes) = (String::new(), String::new());
    for &block in cfg.reverse_postorder() {
        edges.extend(cfg.successors(block).iter().map(|&next| edge(corner(block), corner(next))));
        let ((x, y), (width, height)) = (corner(block), NODE);
        let class = if cfg.is_dead_end(block) { " class=\"dead\"" } else { "" };
        nodes += &format!(
            "<g{class} transform=\"translate({x} {y})\"><rect width=\"{width}\" height=\"{height}\" rx=\"4\"/>\
             <text x=\"{}\" y=\"12\">{}</text></g>",
            width / 2,
            escape(listing.label(block)),
        );
    }
    let (columns, rows) =
        taken.iter().fold((0, 0), |(columns, rows), &(column, row)| (column.max(columns), row.max(rows)));
    format!(
        "<svg width=\"{}\" height=\"{}\">{edges}{nodes}</svg>",
        columns * PITCH.0 + NODE.0 + 2 * GUTTER,
        rows * PITCH.1 + NODE.1 + 8
    )
}

/// An edge to the next row runs straight. One that skips rows bows to the right, and one that goes back to the left.
fn edge((x0, y0): (usize, usize), (x1, y1): (usize, usize)) -> String {
    let (middle, bow) = (NODE.1 / 2, (12 + y0.abs_diff(y1) / 8).min(GUTTER));
    if y1 <= y0 {
        let (turn, y0, y1) = (x0.min(x1) - bow, y0 + middle + 3, y1 + middle - 3);
        return format!("<path class=\"back\" d=\"M{x0} {y0}C{turn} {y0} {turn} {y1} {x1} {y1}m-5 -3l5 3l-5 3\"/>");
    }
    if y1 > y0 + PITCH.1 && x0 == x1 {
        let (x, y0, y1) = (x0 + NODE.0, y0 + middle, y1 + middle);
        return format!("<path d=\"M{x} {y0}C{0} {y0} {0} {y1} {x} {y1}m5 -3l-5 3l5 3\"/>", x + bow);
    }
    let (x0, x1, y0, turn) = (x0 + NODE.0 / 2, x1 + NODE.0 / 2, y0 + NODE.1, y1 - middle);
    format!("<path d=\"M{x0} {y0}C{x0} {turn} {x1} {} {x1} {y1}m-3 -4l3 4l3 -4\"/>", turn - middle / 2)
}

pub fn dot(func: &Function, listing: &Listing) -> String {
    let quoted = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let name = quoted(func.name.as_str());
    let mut dot =
        format!("digraph \"{name}\" {{\n  label=\"{name}\"; labelloc=t; node [shape=box, fontname=monospace];\n");
    for lines in listing.lines.chunk_by(|a, b| a.block == b.block) {
        let (block, label) = (lines[0].block, lines.iter().map(|line| quoted(&line.text) + "\\l").collect::<String>());
        dot += &format!("  {block} [label=\"{label}\"];\n");
        dot.extend(func.successors(block).into_iter().map(|next| format!("  {block} -> {next};\n")));
    }
    dot + "}\n"
}
