//! The manual's meaning of a grammar, taken literally: try every assignment of every rule, each time.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::spec::{Comparison, Label, Part, Path, Pattern, Rule, Spec, Term, Type, is_a};

#[derive(Clone)]
pub struct Item {
    pub ty: Type,
    pub value: i64,
    pub alive: bool,
    /// For edges.
    pub ends: [usize; 2],
}

pub type Bindings = BTreeMap<Label, usize>;

/// A rule's name and a match of it.
pub type Found = (String, Bindings);

/// An element: whether it is an edge, and its id.
type Id = (bool, usize);

#[derive(Clone, Default)]
pub struct Naive {
    pub nodes: Vec<Item>,
    pub edges: Vec<Item>,
    pub emitted: String,
    /// The parameter of the rule that is being called.
    pub argument: i64,
    counter: i64,
    applied: BTreeSet<(String, Vec<usize>)>,
    handled: BTreeSet<Id>,
    applications: HashMap<String, usize>,
}

/// A match of a part, with the matches of its for-alls.
struct Tree<'a> {
    part: &'a Part,
    bindings: Bindings,
    rows: Vec<Vec<Tree<'a>>>,
}

fn id(label: &str, bindings: &Bindings) -> Id {
    (label.starts_with('e'), bindings[label])
}

/// What matches are compared by. An edge stands for its ends too; where neither is known yet, its
/// source goes first.
fn order_key(pattern: &Pattern, outer: &Bindings, bindings: &Bindings, edges: &[Item]) -> Vec<usize> {
    let mut listed: BTreeSet<&str> = outer.keys().map(String::as_str).collect();
    let mut key = Vec::new();
    loop {
        let mut left = pattern.edges.iter().filter(|(label, ..)| !listed.contains(label.as_str()));
        let touching =
            left.clone().find(|(_, from, _, to)| listed.contains(from.as_str()) || listed.contains(to.as_str()));
        let node = pattern.nodes.iter().find(|(label, _)| !listed.contains(label.as_str()));
        match (touching, node, left.next()) {
            (None, Some((label, _)), _) => {
                key.push(bindings[label]);
                listed.insert(label);
            }
            (Some((label, from, _, to)), ..) | (None, None, Some((label, from, _, to))) => {
                key.extend(touching.is_none().then(|| edges[bindings[label]].ends[0]));
                key.push(bindings[label]);
                listed.extend([label, from, to].map(String::as_str).into_iter().filter(|&label| label != "_"));
            }
            (None, None, None) => return key,
        }
    }
}

fn living(items: &[Item]) -> impl Iterator<Item = (usize, &Item)> {
    items.iter().enumerate().filter(|(_, item)| item.alive)
}

impl Naive {
    pub fn size(&self) -> usize {
        living(&self.nodes).count() * 4 + living(&self.edges).count()
    }

    pub fn dump(&self) -> String {
        let mut text = String::new();
        for (id, node) in living(&self.nodes) {
            text.push_str(&format!("{id} {} {}:", node.ty, node.value));
            for side in [0, 1] {
                let mut edges: Vec<_> = living(&self.edges).filter(|(_, edge)| edge.ends[side] == id).collect();
                edges.sort_by_key(|(_, edge)| edge.ty == "G");
                text.extend(
                    edges.iter().map(|(id, edge)| format!(" {id} {} {} {},", edge.ty, edge.value, edge.ends[1 - side])),
                );
                text.push(';');
            }
            text.push('\n');
        }
        text
    }

    fn item(&mut self, (is_edge, index): Id) -> &mut Item {
        if is_edge { &mut self.edges[index] } else { &mut self.nodes[index] }
    }

    fn term(&self, term: &Term, bindings: &Bindings) -> i64 {
        let leaving = |label: &Label| {
            let node = bindings[label];
            living(&self.edges).filter(move |(_, edge)| edge.ends[0] == node && is_a(edge.ty, "E"))
        };
        match term {
            Term::Constant(value) => *value,
            Term::Value(label) => {
                (if label.starts_with('e') { &self.edges } else { &self.nodes })[bindings[label]].value
            }
            Term::Counter => self.counter,
            Term::Argument => self.argument,
            Term::IsA(label, ty) => is_a(self.nodes[bindings[label]].ty, ty).into(),
            Term::OutDegree(label) => leaving(label).count() as i64,
            Term::NeighbourSum(label) => {
                leaving(label).map(|(_, edge)| self.nodes[edge.ends[1]].value).sum::<i64>() % 3
            }
            Term::Count(ty) => living(&self.nodes).filter(|(_, node)| is_a(node.ty, ty)).count() as i64,
            Term::Sum(terms) => (self.term(&terms[0], bindings) + self.term(&terms[1], bindings)) % 3,
        }
    }

    fn holds(&self, Comparison(left, operator, right): &Comparison, bindings: &Bindings) -> bool {
        let (left, right) = (self.term(left, bindings), self.term(right, bindings));
        match *operator {
            "==" => left == right,
            "!=" => left != right,
            "<" => left < right,
            _ => left >= right,
        }
    }

    /// The pairs of nodes that a path joins.
    fn relation(&self, path: &Path) -> BTreeSet<[usize; 2]> {
        let then = |first: &BTreeSet<[usize; 2]>, second: &BTreeSet<[usize; 2]>| -> BTreeSet<_> {
            first.iter().flat_map(|&[a, b]| second.range([b, 0]..[b + 1, 0]).map(move |&[_, c]| [a, c])).collect()
        };
        match path {
            Path::Edge(ty) => {
                living(&self.edges).filter(|(_, edge)| is_a(edge.ty, ty)).map(|(_, edge)| edge.ends).collect()
            }
            Path::Back(path) => self.relation(path).into_iter().map(|[a, b]| [b, a]).collect(),
            Path::Then(parts) => then(&self.relation(&parts[0]), &self.relation(&parts[1])),
            Path::Or(parts) => &self.relation(&parts[0]) | &self.relation(&parts[1]),
            Path::Counted(path, count) => {
                let mut pairs = self.relation(path);
                while *count != '?' && !then(&pairs, &pairs).is_subset(&pairs) {
                    pairs = &pairs | &then(&pairs, &pairs);
                }
                pairs.extend(living(&self.nodes).filter(|_| *count != '+').map(|(node, _)| [node, node]));
                pairs
            }
        }
    }

    fn occurrences(&self, pattern: &Pattern, outer: &Bindings) -> Vec<Bindings> {
        let extend = |all: Vec<Bindings>, label: &Label, items: &[Item], fits: &dyn Fn(&Item, &Bindings) -> bool| {
            let may_coincide = |other: &Label| {
                pattern.may_coincide.iter().any(|(a, b)| (a, b) == (label, other) || (b, a) == (label, other))
            };
            let mut extended = Vec::new();
            for bindings in &all {
                for (index, _) in living(items).filter(|(_, item)| fits(item, bindings)) {
                    if bindings
                        .iter()
                        .all(|(other, &taken)| other[..1] != label[..1] || taken != index || may_coincide(other))
                    {
                        extended.push(bindings.clone().into_iter().chain([(label.clone(), index)]).collect());
                    }
                }
            }
            extended
        };
        let mut all = vec![outer.clone()];
        for (label, ty) in &pattern.nodes {
            all = extend(all, label, &self.nodes, &|node, _| is_a(node.ty, ty));
        }
        for (label, from, ty, to) in &pattern.edges {
            let ends_fit = |edge: &Item, bindings: &Bindings| {
                [from, to].iter().zip(edge.ends).all(|(&end, node)| end == "_" || bindings[end] == node)
            };
            all = extend(all, label, &self.edges, &|edge, bindings| is_a(edge.ty, ty) && ends_fit(edge, bindings));
        }
        all.retain(|bindings| {
            pattern.when.iter().all(|options| options.iter().any(|option| self.holds(option, bindings)))
        });
        all.retain(|bindings| {
            pattern.nested.iter().all(|(wanted, nested)| self.occurrences(nested, bindings).is_empty() != *wanted)
        });
        for (from, path, to) in pattern.paths.iter().filter(|_| !all.is_empty()).collect::<Vec<_>>() {
            let pairs = self.relation(path);
            all.retain(|bindings| pairs.contains(&[bindings[from], bindings[to]]));
        }
        all.sort_by_cached_key(|bindings| order_key(pattern, outer, bindings, &self.edges));
        all
    }

    fn tree<'a>(&self, part: &'a Part, bindings: Bindings) -> Tree<'a> {
        let rows = |(_, inner): &'a (Label, Part)| {
            self.occurrences(&inner.pattern, &bindings).into_iter().map(|row| self.tree(inner, row)).collect()
        };
        Tree { part, rows: part.each.iter().map(rows).collect(), bindings }
    }

    /// `gone` holds the labels that the parts around this one delete.
    fn doomed(tree: &Tree<'_>, gone: &[Label], doomed: &mut BTreeSet<Id>) {
        let gone = [gone, &tree.part.delete].concat();
        let cut_off =
            tree.part.pattern.edges.iter().filter(|(_, from, _, to)| gone.contains(from) || gone.contains(to));
        doomed.extend(
            tree.part.delete.iter().chain(cut_off.map(|(label, ..)| label)).map(|label| id(label, &tree.bindings)),
        );
        tree.rows.iter().flatten().for_each(|row| Self::doomed(row, &gone, doomed));
    }

    fn dangling(&self, doomed: &BTreeSet<Id>) -> Vec<Id> {
        let cut_off =
            living(&self.edges).filter(|(_, edge)| edge.ends.iter().any(|&end| doomed.contains(&(false, end))));
        cut_off.map(|(index, _)| (true, index)).filter(|edge| !doomed.contains(edge)).collect()
    }

    fn applies(&self, rule: &Rule, bindings: &Bindings) -> bool {
        let mut doomed = BTreeSet::new();
        if rule.refuses_dangling {
            Self::doomed(&self.tree(&rule.body, bindings.clone()), &[], &mut doomed);
        }
        self.dangling(&doomed).is_empty()
            && rule.handles.iter().all(|label| !self.handled.contains(&id(label, bindings)))
            && rule.once.iter().all(|labels| {
                !self.applied.contains(&(rule.name.clone(), labels.iter().map(|label| bindings[label]).collect()))
            })
    }

    pub fn matches(&self, spec: &Spec) -> Vec<Found> {
        let mut rules: Vec<&Rule> = spec.rules.iter().collect();
        rules.sort_by_key(|rule| rule.priority);
        let of_rule = |rule: &Rule| -> Vec<Found> {
            let all = self.occurrences(&rule.body.pattern, &Bindings::new());
            all.into_iter()
                .filter(|bindings| self.applies(rule, bindings))
                .map(|bindings| (rule.name.clone(), bindings))
                .collect()
        };
        rules.into_iter().flat_map(of_rule).collect()
    }

    fn compute(&self, tree: &Tree<'_>, values: &mut Vec<i64>) {
        values.extend(tree.part.set.iter().map(|(_, term)| self.term(term, &tree.bindings)));
        tree.rows.iter().flatten().for_each(|row| self.compute(row, values));
    }

    fn build(&mut self, tree: &Tree<'_>, created: &Bindings, values: &mut impl Iterator<Item = i64>) {
        let mut bindings: Bindings = tree.bindings.clone().into_iter().chain(created.clone()).collect();
        for (label, ty) in &tree.part.retype {
            self.item(id(label, &bindings)).ty = ty;
        }
        for (label, ty) in &tree.part.nodes {
            bindings.insert(label.clone(), self.nodes.len());
            self.nodes.push(Item { ty, value: 0, alive: true, ends: [0; 2] });
        }
        for (label, from, ty, to) in &tree.part.edges {
            bindings.insert(label.clone(), self.edges.len());
            self.edges.push(Item { ty, value: 0, alive: true, ends: [bindings[from], bindings[to]] });
        }
        for (label, _) in &tree.part.set {
            self.item(id(label, &bindings)).value = values.next().unwrap();
        }
        tree.rows.iter().flatten().for_each(|row| self.build(row, &bindings, values));
    }

    pub fn apply(&mut self, spec: &Spec, (name, bindings): &Found) {
        let rule = spec.rules.iter().find(|rule| rule.name == *name).unwrap();
        let tree = self.tree(&rule.body, bindings.clone());
        let (mut values, mut doomed) = (Vec::new(), BTreeSet::new());
        self.compute(&tree, &mut values);
        Self::doomed(&tree, &[], &mut doomed);
        self.build(&tree, &Bindings::new(), &mut values.into_iter());
        self.dangling(&doomed).into_iter().chain(doomed).for_each(|element| self.item(element).alive = false);

        self.applied.extend(
            rule.once.iter().map(|labels| (name.clone(), labels.iter().map(|label| bindings[label]).collect())),
        );
        self.handled.extend(rule.handles.iter().map(|label| id(label, bindings)));
        let count = self.applications.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        self.emitted.push_str(&if *count == 1 { format!("{name}\n") } else { format!("{name}_{count}\n") });
        self.emitted.extend(tree.rows.iter().map(|rows| format!("{}\n", rows.len())));
        self.counter = (self.counter + i64::from(rule.counts)) % 3;
        if let Some(label) = &rule.stamps {
            self.item(id(label, bindings)).value = self.counter;
        }
    }
}
