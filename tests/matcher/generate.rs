//! Random grammars and graphs, small enough that rules often switch each other on and off.

use fastrand::Rng;

use crate::naive::{Item, Naive};
use crate::spec::{Comparison, Control, Label, Part, Path, Pattern, Rule, Spec, Term, Type};

const NODE_TYPES: [Type; 3] = ["A", "B", "C"];
const EDGE_TYPES: [Type; 4] = ["E", "E", "F", "G"];

struct Generator {
    random: Rng,
    labels: usize,
    edge_types: Vec<(Label, Type)>,
}

pub fn case(seed: u64) -> (Spec, Naive) {
    let mut generator = Generator { random: Rng::with_seed(seed), labels: 0, edge_types: Vec::new() };
    let rules = (0..generator.random.usize(2..6)).map(|index| generator.rule(index)).collect();
    let mut naive = Naive::default();
    // Some graphs are all hubs, whose searches the agenda pauses and resumes.
    let nodes = generator.random.usize(2..7);
    let edges = if nodes < 4 && generator.one_in(2) { 20 } else { 2 * nodes };
    let mut item = |types: &[Type]| Item {
        ty: generator.pick(types),
        value: generator.random.i64(0..3),
        alive: true,
        ends: [0; 2].map(|_| generator.random.usize(..nodes)),
    };
    naive.nodes = (0..nodes).map(|_| item(&NODE_TYPES)).collect();
    naive.edges = (0..edges).map(|_| item(&EDGE_TYPES)).collect();
    (Spec { rules, control: None }, naive)
}

pub fn control(seed: u64, spec: &Spec) -> Control {
    let rules: Vec<String> = spec.rules.iter().map(|rule| rule.name.clone()).collect();
    let mut generator = Generator { random: Rng::with_seed(!seed), labels: 0, edge_types: Vec::new() };
    let attempts =
        (0..4).map(|_| Control::Try(Box::new([generator.control(&rules, 0), Control::Sequence(Vec::new())])));
    let mut parts: Vec<Control> = attempts.collect();
    parts.extend(generator.one_in(4).then(|| generator.control(&rules, 2)));
    Control::Sequence(parts)
}

fn nodes_among(labels: &[Label]) -> Vec<Label> {
    labels.iter().filter(|label| label.starts_with('n')).cloned().collect()
}

fn labels_of(nodes: &[(Label, Type)], edges: &[(Label, Label, Type, Label)]) -> Vec<Label> {
    nodes.iter().map(|(label, _)| label.clone()).chain(edges.iter().map(|(label, ..)| label.clone())).collect()
}

impl Generator {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn some(&mut self, labels: &[Label], one_in: u32) -> Vec<Label> {
        labels.iter().filter(|_| self.one_in(one_in)).cloned().collect()
    }

    fn label(&mut self, initial: char) -> Label {
        self.labels += 1;
        format!("{initial}{}", self.labels)
    }

    fn term(&mut self, scope: &[Label]) -> Term {
        let nodes = nodes_among(scope);
        match self.random.u32(..16) {
            0 if !nodes.is_empty() => Term::OutDegree(self.pick(&nodes)),
            1 if !nodes.is_empty() => Term::NeighbourSum(self.pick(&nodes)),
            2 if self.one_in(3) => Term::Count(self.pick(&NODE_TYPES)),
            3 => Term::Counter,
            13 => Term::Argument,
            14 if !nodes.is_empty() && self.one_in(2) => Term::IsA(self.pick(&nodes), self.pick(&NODE_TYPES)),
            4..=6 => Term::Sum(Box::new([self.term(scope), self.term(scope)])),
            7..=12 if !scope.is_empty() => Term::Value(self.pick(scope)),
            _ => Term::Constant(self.random.i64(0..3)),
        }
    }

    fn path(&mut self, depth: usize) -> Path {
        match self.random.u32(..if depth < 2 { 8 } else { 1 }) {
            1 => Path::Back(Box::new(self.path(depth + 1))),
            2 => Path::Then(Box::new([self.path(depth + 1), self.path(depth + 1)])),
            3 => Path::Or(Box::new([self.path(depth + 1), self.path(depth + 1)])),
            4..=6 => Path::Counted(Box::new(self.path(depth + 1)), self.pick(&['+', '+', '*', '?'])),
            _ => Path::Edge(self.pick(&EDGE_TYPES)),
        }
    }

    fn control(&mut self, rules: &[String], depth: usize) -> Control {
        match self.random.u32(if depth == 0 {
            3..9
        } else if depth < 3 {
            0..10
        } else {
            0..3
        }) {
            2 => Control::Call(self.pick(rules), self.random.i64(0..3)),
            3..=5 => Control::Sequence((0..self.random.usize(2..4)).map(|_| self.control(rules, depth + 1)).collect()),
            6 => Control::Repeat(self.random.i64(0..4), Box::new(self.control(rules, depth + 1))),
            7 => Control::Try(Box::new([self.control(rules, depth + 1), self.control(rules, depth + 1)])),
            8 => Control::AsLongAsPossible(Box::new(Control::Sequence(vec![
                self.control(rules, 3),
                self.control(rules, 3),
            ]))),
            _ => Control::AnyOf((0..self.random.usize(1..3)).map(|_| self.pick(rules)).collect()),
        }
    }

    fn pattern(&mut self, outer: &[Label], depth: usize) -> Pattern {
        let mut pattern = Pattern::default();
        for _ in 0..self.pick(if depth == 0 { &[0, 1, 1, 1, 2, 2, 2, 3] } else { &[0, 0, 0, 1, 1, 1, 1, 2] }) {
            pattern.nodes.push((self.label('n'), self.pick(&["N", "N", "N", "A", "B"])));
        }
        let mut ends = nodes_among(&[outer, &labels_of(&pattern.nodes, &[])].concat());
        ends.push("_".to_owned());
        for _ in 0..self.pick(&[0, 1, 1, 1, 2, 2]) {
            pattern.edges.push((self.label('e'), self.pick(&ends), self.pick(&EDGE_TYPES), self.pick(&ends)));
        }
        // The naive matcher's cost is exponential in the number of labels.
        pattern.edges.truncate(7usize.saturating_sub(outer.len() + pattern.nodes.len()));
        let own = labels_of(&pattern.nodes, &pattern.edges);
        let scope = [outer, &own].concat();
        self.edge_types.extend(pattern.edges.iter().map(|(label, _, ty, _)| (label.clone(), *ty)));
        let nodes = nodes_among(&scope);
        while !nodes.is_empty() && self.one_in(7) {
            pattern.paths.push((self.pick(&nodes), self.path(0), self.pick(&nodes)));
        }
        for label in self.some(&own, 5) {
            pattern.may_coincide.push((label, self.pick(&scope)));
        }
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 2]) {
            let options = (0..self.pick(&[1, 1, 2]))
                .map(|_| Comparison(self.term(&scope), self.pick(&["==", "!=", "!=", "<", ">="]), self.term(&scope)));
            pattern.when.push(options.collect());
        }
        while depth < 2 && scope.len() < 6 && pattern.nested.len() < 2 && self.one_in(3) {
            pattern.nested.push((self.one_in(3), self.pattern(&scope, depth + 1)));
        }
        pattern
    }

    /// `outer` are the labels matched around it, and `usable` those that it may attach to or set.
    fn part(&mut self, outer: &[Label], usable: &[Label], depth: usize) -> Part {
        let pattern = self.pattern(outer, depth);
        let own = labels_of(&pattern.nodes, &pattern.edges);
        let scope = [outer, &own].concat();
        let delete: Vec<Label> =
            own.iter().filter(|label| self.one_in(if label.starts_with('e') { 2 } else { 6 })).cloned().collect();
        let mut usable: Vec<Label> =
            usable.iter().chain(&own).filter(|label| !delete.contains(label)).cloned().collect();
        let is_gone = |end: &Label| end != "_" && !usable.contains(end);
        let cut_off: Vec<_> = pattern
            .edges
            .iter()
            .filter(|(_, from, _, to)| is_gone(from) || is_gone(to))
            .map(|(label, ..)| label)
            .collect();
        usable.retain(|label| !cut_off.contains(&label));

        let mut part = Part { pattern, delete, ..Part::default() };
        for label in self.some(&usable, 6) {
            let types: &[Type] = if label.starts_with('n') { &NODE_TYPES } else { &["E", "F"] };
            part.retype.extend((!self.edge_types.contains(&(label.clone(), "G"))).then(|| (label, self.pick(types))));
        }
        if self.one_in(5) {
            part.nodes.push((self.label('n'), self.pick(&NODE_TYPES)));
            usable.push(part.nodes[0].0.clone());
        }
        let ends = nodes_among(&usable);
        while !ends.is_empty() && self.one_in(3) {
            part.edges.push((self.label('e'), self.pick(&ends), self.pick(&EDGE_TYPES), self.pick(&ends)));
        }
        part.set = self.some(&usable, 3).into_iter().map(|label| (label, self.term(&scope))).collect();
        if depth < 2 && scope.len() < 5 && self.one_in(4) {
            part.each.push((self.label('r'), self.part(&scope, &usable, depth + 1)));
        }
        part
    }

    fn rule(&mut self, index: usize) -> Rule {
        let body = self.part(&[], &[], 0);
        let own = labels_of(&body.pattern.nodes, &body.pattern.edges);
        Rule {
            name: format!("rule{index}"),
            priority: self.random.i32(0..3),
            once: (!self.one_in(3)).then(|| own.iter().filter(|_| !self.one_in(4)).cloned().collect()),
            handles: self.some(&own, 10),
            refuses_dangling: self.one_in(2),
            counts: self.one_in(3),
            stamps: self.some(&own, 8).pop(),
            body,
        }
    }
}
