//! Writes whole graphs in Graphviz's DOT language.

use petgraph::dot::{Config, Dot};
use petgraph::graph::{DiGraph, NodeIndex};

use super::Picture;
use super::colour::{INK, PAPER};
use super::nesting::Nesting;
use super::scene::{Arrow, Figure, Marks, Note, Scene, holds_text};
use super::text::{CAPTION, HEADING, printable};
use crate::graph::{Element, Graph, Line, Shape};

const CAPTION_WIDTH: f64 = 640.0;

/// One `digraph`, with a cluster for each picture. No graph is cut, however large.
pub fn dot(pictures: &[Picture<'_>]) -> String {
    // All pictures share one graph of attribute lists, so that their nodes get different numbers.
    let mut all = DiGraph::<String, String>::new();
    let mut clusters = String::new();
    for (number, picture) in pictures.iter().enumerate() {
        let scene = Scene::whole(picture.graph);
        let nesting = Nesting::of(&scene);
        let mut is_met = vec![false; scene.figures.len()];
        let hosts = scene.figures.iter().filter_map(|figure| figure.host);
        scene.arrows.iter().flat_map(Arrow::ends).chain(hosts).for_each(|figure| is_met[figure] = true);
        let add = |(index, figure): (usize, &Figure<'_>)| {
            // No edge can end on a cluster, and an empty one is dropped, so each has a point in it.
            all.add_node(match figure.is_holder {
                true => format!(r#"shape=point label="" {}"#, if is_met[index] { "" } else { "style=invis " }),
                false => {
                    node_attributes(figure, nesting.text(&scene, index).lines) + id(picture.graph, figure.node).as_str()
                }
            })
        };
        let nodes: Vec<NodeIndex> = scene.figures.iter().enumerate().map(add).collect();
        for arrow in &scene.arrows {
            let attributes = [edge_attributes(arrow), id(picture.graph, arrow.edge)].concat();
            all.add_edge(nodes[arrow.source], nodes[arrow.target], attributes);
        }
        for (index, figure) in scene.figures.iter().enumerate() {
            let Some(host) = figure.host else { continue };
            let (upper, lower) = if figure.sinks { (host, index) } else { (index, host) };
            all.add_edge(nodes[upper], nodes[lower], "arrowhead=none weight=20 ".into());
        }
        clusters += &cluster(number, picture, members(number, picture.graph, &scene, &nesting, &nodes));
    }
    let content = Dot::with_attr_getters(
        &all,
        &[Config::GraphContentOnly, Config::NodeNoLabel, Config::EdgeNoLabel],
        &|_, edge| edge.weight().clone(),
        &|_, (_, attributes)| attributes.clone(),
    );
    format!(
        r#"digraph {{
    graph [ fontname=Helvetica fontsize=13 labelloc=t labeljust=l nodesep=0.5 ranksep=0.4 newrank=true ]
    node [ fontname=Helvetica fontsize=12 style=filled color="{INK}" ]
    edge [ fontname=Helvetica fontsize=11 arrowhead=vee arrowsize=0.7 color="{INK}" ]
{content}{clusters}}}
"#
    )
}

/// The nodes of a picture, in a cluster for each frame and lane.
fn members(number: usize, graph: &Graph, scene: &Scene<'_>, nesting: &Nesting, nodes: &[NodeIndex]) -> String {
    // By room, after what is in none.
    let mut contents = vec![String::new(); nesting.rooms.len() + 1];
    let slot = |room: Option<usize>| room.map_or(0, |room| room + 1);
    for (node, &room) in nodes.iter().zip(&nesting.room_of) {
        contents[slot(room)] += &format!(" {}", node.index());
    }
    for (index, room) in nesting.rooms.iter().enumerate().rev() {
        let figure = &scene.figures[room.figure];
        let style = match figure.shape {
            Shape::DashedFrame => "rounded,dashed",
            Shape::Frame => "rounded",
            _ => "solid",
        };
        // A cluster inherits whatever it does not set.
        let (ink, width, fill) = (figure.marks.ink(), figure.marks.stroke_width(), figure.marks.fill.unwrap_or(PAPER));
        let cluster = format!(
            "\n        subgraph cluster_{number}_{index} {{ peripheries=1 style=\"{style}\" label=\"{}\" \
             color=\"{ink}\" penwidth={width} bgcolor=\"{fill}\" {}{} }}",
            escape(&lines(&figure.note).join("\n")),
            id(graph, figure.node),
            std::mem::take(&mut contents[index + 1]),
        );
        contents[slot(room.parent)] += &cluster;
    }
    contents.swap_remove(0)
}

fn cluster(number: usize, picture: &Picture<'_>, mut members: String) -> String {
    let caption = picture.caption.iter().flat_map(|line| CAPTION.wrap(line, CAPTION_WIDTH).lines);
    let lines = HEADING.wrap(picture.title, CAPTION_WIDTH).lines.into_iter().chain(caption);
    // In pieces, because Graphviz limits the length of one quoted string.
    let label: String = lines.map(|line| format!(r#" + "{}\l""#, escape(&line))).collect();
    if members.is_empty() {
        // Graphviz drops an empty cluster, label and all.
        members = format!(" empty_{number} [ style=invis ]");
    }
    format!("    subgraph cluster_{number} {{\n        peripheries=0 label=\"\"{label}\n       {members}\n    }}\n")
}

fn node_attributes(figure: &Figure<'_>, text: Vec<String>) -> String {
    let shape = match figure.shape {
        Shape::Box | Shape::Frame | Shape::Lane => "shape=box",
        Shape::DashedFrame => r#"shape=box style="filled,rounded,dashed""#,
        Shape::Pointed => "shape=cds margin=0.2",
        Shape::Notched => "shape=cds margin=0.2 orientation=180",
        Shape::Hourglass => "shape=invtriangle fixedsize=true width=0.4 height=0.4",
        Shape::Port => "shape=square fixedsize=true width=0.16",
        Shape::RoundedBox => r#"shape=box style="filled,rounded""#,
        Shape::Ellipse => "shape=ellipse",
        Shape::Diamond => "shape=diamond fixedsize=true width=0.45 height=0.45",
        Shape::Bar => "shape=box fixedsize=true width=1.4 height=0.08",
        Shape::Dot => "shape=circle fixedsize=true width=0.25",
        Shape::Bullseye => "shape=doublecircle fixedsize=true width=0.2",
        Shape::CrossedCircle => "shape=circle fixedsize=true width=0.35",
    };
    let fill = match figure.shape {
        Shape::Bar | Shape::Dot | Shape::Bullseye => figure.marks.outline.or(figure.marks.fill).unwrap_or(INK),
        _ => figure.fill(),
    };
    // Graphviz may put an outside label nearer to another node, so whatever fits goes inside.
    let note = lines(&figure.note);
    let (inside, outside) = match figure.shape {
        shape if holds_text(shape) => ([text, note].concat(), Vec::new()),
        Shape::CrossedCircle => (vec!["X".into()], note),
        _ => (Vec::new(), note),
    };
    let mut attributes = format!(r#"{shape} label="{}" fillcolor="{fill}" "#, escape(&inside.join("\n")));
    if figure.has_rake {
        attributes += "peripheries=2 ";
    }
    if holds_text(figure.shape) && fill.contrast() != INK {
        attributes += &format!(r#"fontcolor="{}" "#, fill.contrast());
    }
    [attributes, padded("xlabel", &outside), outline(figure.marks)].concat()
}

fn edge_attributes(arrow: &Arrow<'_>) -> String {
    let style = match arrow.line {
        Line::Solid => "",
        Line::Dashed => "style=dashed ",
        Line::Zigzag => "style=dashed arrowhead=veetee ",
        Line::Dotted | Line::OnBorder | Line::Inside | Line::Detail => "style=dotted ",
    };
    format!("{style}{}{}", padded("label", &lines(&arrow.note)), outline(arrow.marks))
}

fn lines(note: &Note) -> Vec<String> {
    note.label.lines.iter().cloned().chain(note.badge.lines.iter().map(|badge| format!("({badge})"))).collect()
}

/// With spaces around, or it would touch the line.
fn padded(attribute: &str, lines: &[String]) -> String {
    if lines.is_empty() { String::new() } else { format!(r#"{attribute}=" {} " "#, escape(&lines.join(" \n "))) }
}

fn outline(marks: Marks<'_>) -> String {
    marks.outline.map(|colour| format!(r#"color="{colour}" penwidth={} "#, marks.stroke_width())).unwrap_or_default()
}

fn id(graph: &Graph, element: Option<impl Into<Element>>) -> String {
    let origin = element.and_then(|element| graph.origin(element));
    origin.map(|origin| format!(r#"id="{}" "#, escape(&origin.id))).unwrap_or_default()
}

/// Graphviz reads both backslash escapes and HTML entities in a quoted string.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text) {
        match character {
            '"' | '\\' => escaped.extend(['\\', character]),
            '\n' => escaped.push_str("\\n"),
            '&' => escaped.push_str("&amp;"),
            _ => escaped.push(character),
        }
    }
    escaped
}
