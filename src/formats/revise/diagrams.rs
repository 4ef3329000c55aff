//! Draws a change on each of the editor's diagrams that shows the place.

use rustc_hash::FxHashMap;

use super::patch::{Patch, Tag};
use super::placing::{centre, line, place, sized};
use super::plan::{Flow, Kind, NewNode, Plan, id};
use crate::formats::editors::layout::{self, Bounds, Place, Point};
use crate::formats::editors::shapes::{self, Diagram, Editor};
use crate::formats::xml::{Tree, Xml};

/// A shape that is there, or is about to be.
#[derive(Clone)]
struct Shape {
    id: String,
    bounds: Bounds,
}

struct Canvas<'c, 'a, 'p> {
    patch: &'c mut Patch<'a>,
    plan: &'c Plan<'p>,
    diagram: Diagram<'a>,
    /// These three are by the id of what is shown.
    views: FxHashMap<&'a str, Xml<'a>>,
    shapes: FxHashMap<String, Shape>,
    bends: FxHashMap<&'a str, Vec<Point>>,
}

pub(super) fn revise<'a>(patch: &mut Patch<'a>, sheet: &'a Tree<'a>, plan: &Plan<'_>) {
    for diagram in shapes::diagrams(sheet.root()) {
        let mut views = FxHashMap::default();
        diagram.shapes().for_each(|shape| _ = views.entry(shape.subject).or_insert(shape.element));
        let (mut shapes, mut bends) = (FxHashMap::default(), FxHashMap::default());
        for (subject, place) in layout::places(diagram).into_iter().rev() {
            match (place, views.get(subject)) {
                (Place::Shape([left, top, 0, _] | [left, top, _, 0]), Some(&view))
                    if diagram.editor == Editor::Papyrus =>
                {
                    shapes.insert(
                        subject.to_owned(),
                        Shape { id: id(view).to_owned(), bounds: usual_bounds(view, left, top) },
                    );
                }
                (Place::Shape(bounds), Some(&view)) => {
                    shapes.insert(subject.to_owned(), Shape { id: id(view).to_owned(), bounds });
                }
                (Place::Line(points), _) => _ = bends.insert(subject, points),
                (Place::Shape(_), None) => {}
            }
        }
        let mut canvas = Canvas { patch, plan, diagram, views, shapes, bends };
        plan.retyped.iter().for_each(|&(node, kind)| _ = canvas.retype(id(node), kind));
        // The newest is nearest to the old node that they lead to.
        plan.nodes.iter().rev().for_each(|node| _ = canvas.add_shape(node));
        plan.flows.iter().for_each(|flow| _ = canvas.draw(flow));
    }
}

/// Papyrus writes no size for a shape that fits its text.
fn usual_bounds(view: Xml<'_>, left: i32, top: i32) -> Bounds {
    let is_action = view.child("element").and_then(Xml::written_type).is_some_and(|ty| ty.ends_with("Action"));
    if is_action { [left, top, 140, 40] } else { [left, top, 20, 20] }
}

fn size(editor: Editor, kind: Kind) -> Point {
    match (kind, editor) {
        (Kind::Join, _) => [60, 6],
        (Kind::Merge, Editor::MagicDraw) => [24, 12],
        _ => [20, 20],
    }
}

fn magic_draw_class(kind: Kind) -> &'static str {
    match kind {
        Kind::Merge => "Decision",
        Kind::Join => "Bar",
        Kind::FlowFinal => "PseudoNode",
    }
}

/// Before version 2, Papyrus numbered its kinds of view.
fn papyrus_type(like: Xml<'_>, metaclass: &str) -> String {
    let is_numbered = like.attribute("type").is_some_and(|ty| ty.parse::<u32>().is_ok());
    let (number, suffix) = match metaclass {
        "MergeNode" => (3039, "Shape"),
        "JoinNode" => (3041, "Shape"),
        "FlowFinalNode" => (3006, "Shape"),
        "ObjectFlow" => (4003, "Edge"),
        _ => (4004, "Edge"),
    };
    if is_numbered { number.to_string() } else { format!("{metaclass}_{suffix}") }
}

/// Says what a new view shows, in the file that `like` refers to.
fn papyrus_element(like: Xml<'_>, metaclass: &str, id: &str) -> Tag {
    let file = like.reference("element").and_then(|href| href.split_once('#')).map_or("", |(file, _)| file);
    Tag::new("element").with("xmi:type", format!("uml:{metaclass}")).with("href", format!("{file}#{id}"))
}

fn geometry(editor: Editor, [left, top, width, height]: Bounds) -> String {
    match editor {
        Editor::EnterpriseArchitect => format!("Left={left};Top={top};Right={};Bottom={};", left + width, top + height),
        Editor::MagicDraw => format!("{left}, {top}, {width}, {height}"),
        Editor::Papyrus | Editor::VisualParadigm => format!("{left},{top},{width},{height}"),
    }
}

impl<'a> Canvas<'_, 'a, '_> {
    fn notation(&self, tag: &str, ty: &str) -> Tag {
        let id = self.plan.fresh_id(self.diagram.element);
        Tag::new(tag).with("xmi:type", format!("notation:{ty}")).with("xmi:id", id)
    }

    fn retype(&mut self, node: &str, kind: Kind) -> Option<()> {
        let (&view, editor, metaclass) = (self.views.get(node)?, self.diagram.editor, kind.metaclass());
        let shape = self.shapes.get(node).filter(|_| editor != Editor::Papyrus);
        let geometry = shape.map(|shape| geometry(editor, sized(centre(shape.bounds), size(editor, kind))));
        match editor {
            Editor::Papyrus => {
                self.patch.set(view, "type", papyrus_type(view, &metaclass));
                self.patch.set(view.child("element")?, "xmi:type", format!("uml:{metaclass}"));
                // Its labels are those of the old kind.
                view.children().filter(|child| child.tag() == "children").for_each(|label| self.patch.remove(label));
                let bounds = view.child("layoutConstraint")?;
                ["width", "height"].into_iter().for_each(|side| self.patch.unset(bounds, side));
            }
            Editor::EnterpriseArchitect => self.patch.set(view, "geometry", geometry?),
            Editor::MagicDraw => {
                self.patch.set(view, "elementClass", magic_draw_class(kind));
                self.patch.set_text(view.child("geometry")?, &geometry?);
            }
            Editor::VisualParadigm => {
                self.patch.set(view, "preferredShapeType", metaclass);
                self.patch.set(view, "geometry", geometry?);
            }
        }
        Some(())
    }

    /// None if the diagram does not show the node beside it.
    fn add_shape(&mut self, node: &NewNode<'_>) -> Option<()> {
        let (&like, beside) = (self.views.get(id(node.beside))?, self.shapes.get(id(node.beside))?.bounds);
        let sources = self.plan.flows_at(&node.id, 1).filter_map(|flow| self.shapes.get(&flow.ends[0]));
        let [x, y] = centre(beside);
        // Diagrams run down and to the right, so this is not the source of a flow that loops back.
        let sources = sources.filter(|shape| shape.bounds != beside).map(|shape| centre(shape.bounds));
        let towards = sources.min_by_key(|[x, y]| x + y);
        let taken: Vec<Bounds> = self.shapes.values().map(|shape| shape.bounds).collect();
        let (editor, metaclass) = (self.diagram.editor, node.kind.metaclass());
        let bounds = place(size(editor, node.kind), beside, towards.unwrap_or([x, y + beside[3]]), &taken);

        let (shape_id, tag) = (self.plan.fresh_id(like), Tag::new(like.tag()));
        let tag = match editor {
            Editor::Papyrus => {
                // Its place counts from the same corner as that of the shape beside it.
                let old = |name| like.child("layoutConstraint")?.attribute(name)?.parse::<i32>().ok();
                let [x, y] = [("x", 0), ("y", 1)].map(|(name, at)| old(name).unwrap_or(0) + bounds[at] - beside[at]);
                let constraint = self.notation("layoutConstraint", "Bounds").with("x", x).with("y", y);
                let tag = tag.with("xmi:type", "notation:Shape").with("xmi:id", &shape_id);
                tag.with("type", papyrus_type(like, &metaclass))
                    .holding([papyrus_element(like, &metaclass, &node.id), constraint])
            }
            Editor::EnterpriseArchitect => {
                tag.with("geometry", geometry(editor, bounds)).with("subject", &node.id).like(Some(like), &["seqno"])
            }
            Editor::MagicDraw => {
                tag.with("elementClass", magic_draw_class(node.kind)).with("xmi:id", &shape_id).holding([
                    Tag::new("elementID").with("xmi:idref", &node.id),
                    Tag::new("geometry").saying(geometry(editor, bounds)),
                ])
            }
            Editor::VisualParadigm => tag
                .with("geometry", geometry(editor, bounds))
                .with("preferredShapeType", metaclass)
                .with("subject", &node.id)
                .with("xmi:id", &shape_id),
        };
        self.patch.add_after(like, &tag);
        self.shapes.insert(node.id.clone(), Shape { id: shape_id, bounds });
        Some(())
    }

    /// None if the diagram does not show both ends.
    fn draw(&mut self, flow: &Flow<'_>) -> Option<()> {
        let (from, to) = (self.shapes.get(&flow.ends[0])?.clone(), self.shapes.get(&flow.ends[1])?.clone());
        // An old line keeps its bends, which lead it round other shapes.
        let bends = self.bends.get(flow.id.as_str()).map_or(&[][..], Vec::as_slice);
        let around = |bend: Option<&Point>, shape: &Shape| bend.map_or(shape.bounds, |&bend| sized(bend, [0, 0]));
        let (start, end) =
            (line(from.bounds, around(bends.first(), &to))[0], line(around(bends.last(), &from), to.bounds)[1]);
        let points = [start].into_iter().chain(bends.iter().copied()).chain([end]);
        let points: String = match self.diagram.editor {
            Editor::Papyrus => "[0, 0, 0, 0]$[0, 0, 0, 0]".to_owned(),
            Editor::EnterpriseArchitect => "SX=0;SY=0;EX=0;EY=0;Path=;".to_owned(),
            Editor::MagicDraw => points.rev().map(|[x, y]| format!("{x}, {y}; ")).collect(),
            Editor::VisualParadigm => points.map(|[x, y]| format!("{x},{y};")).collect(),
        };
        match flow.old {
            Some(_) => self.redirect_line(*self.views.get(flow.id.as_str())?, &to, &points),
            None => self.add_line(flow, [&from, &to], &points),
        }
    }

    /// Papyrus and Enterprise Architect work out a line's ends themselves.
    fn redirect_line(&mut self, line: Xml<'a>, to: &Shape, points: &str) -> Option<()> {
        match self.diagram.editor {
            Editor::Papyrus => {
                self.patch.set(line, "target", &to.id);
                line.child("targetAnchor").into_iter().for_each(|anchor| self.patch.remove(anchor));
            }
            Editor::EnterpriseArchitect => {
                let style = shapes::settings(line.attribute("style")?).filter(|&(key, ..)| key != "EOID");
                self.patch.set(
                    line,
                    "style",
                    style.map(|(key, value, _)| format!("{key}={value};")).collect::<String>(),
                );
            }
            Editor::MagicDraw => {
                self.patch.set(line.child("linkFirstEndID")?, "xmi:idref", &to.id);
                self.patch.set_text(line.child("geometry")?, points);
            }
            Editor::VisualParadigm => {
                self.patch.set(line, "toDiagramElement", &to.id);
                self.patch.set(line, "geometry", points);
            }
        }
        Some(())
    }

    fn add_line(&mut self, flow: &Flow<'_>, [from, to]: [&Shape; 2], points: &str) -> Option<()> {
        let (&like, diagram) = (self.views.get(id(flow.beside))?, self.diagram.element);
        let (line_id, tag) = (self.plan.fresh_id(like), Tag::new(like.tag()));
        match self.diagram.editor {
            Editor::Papyrus => {
                let bends = self.notation("bendpoints", "RelativeBendpoints").with("points", points);
                let tag = self.notation("edges", "Connector").with("type", papyrus_type(like, flow.metaclass));
                let tag = tag.with("source", &from.id).with("target", &to.id);
                self.patch.add_child(diagram, tag.holding([papyrus_element(like, flow.metaclass, &flow.id), bends]));
            }
            Editor::EnterpriseArchitect => {
                let tag = tag.with("geometry", points).with("subject", &flow.id).with("style", "Mode=3;Hidden=0;");
                self.patch.add_child(like.parent(), tag);
            }
            Editor::MagicDraw => {
                let ends = [("elementID", &flow.id), ("linkFirstEndID", &to.id), ("linkSecondEndID", &from.id)];
                let tag = tag.with("elementClass", flow.metaclass).with("xmi:id", line_id);
                let tag = tag.holding(ends.map(|(name, id)| Tag::new(name).with("xmi:idref", id)));
                self.patch.add_child(diagram, tag.holding([Tag::new("geometry").saying(points)]));
            }
            Editor::VisualParadigm => {
                let ty = if flow.metaclass == "ObjectFlow" { "ActivityObjectFlow" } else { flow.metaclass };
                let tag =
                    tag.with("fromDiagramElement", &from.id).with("geometry", points).with("preferredShapeType", ty);
                let tag = tag.with("subject", &flow.id).with("toDiagramElement", &to.id).with("xmi:id", line_id);
                self.patch.add_child(diagram.children().find(|it| it.tag() == "uml:Diagram.element")?, tag);
            }
        }
        Some(())
    }
}

/// MagicDraw's model lists what each diagram shows, twice.
pub(super) fn list_in_magic_draw<'a>(patch: &mut Patch<'a>, plan: &Plan<'a>) {
    let nodes = plan.nodes.iter().map(|node| (&node.id, id(node.beside)));
    let new: Vec<_> = nodes.chain(plan.new_flows().map(|flow| (&flow.id, id(flow.beside)))).collect();
    let mut pending = vec![plan.document.root];
    while let Some(element) = pending.pop() {
        pending.extend(element.children());
        for &(new, beside) in &new {
            let tag = Tag::new(element.tag());
            match element.tag() {
                "usedElements" if element.text() == beside => patch.add_after(element, &tag.saying(new)),
                "usedObjects" if element.link().and_then(|link| link.strip_prefix('#')) == Some(beside) => {
                    patch.add_after(element, &tag.with("href", format!("#{new}")));
                }
                _ => {}
            }
        }
    }
}
