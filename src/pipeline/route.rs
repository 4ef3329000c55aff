//! Routes: manifests that say which rule sets take a model to a notation, and its findings back.

use std::sync::Arc;

use serde::Deserialize;

use super::Library;
use super::shelf::Part;
use crate::diagnostic::{Diagnostic, Result, Source};
use crate::graph::{Graph, Value};
use crate::notation::{self, Entries, Located, Name};
use crate::rewrite::{Conformance, Emitted, Grammar, Outcome, Run, RunOptions};

#[derive(Deserialize)]
#[serde(rename = "Route", deny_unknown_fields)]
pub(super) struct Manifest {
    version: Located<u32>,
    pub name: Name,
    input: Name,
    /// Passes that stay within the input's metamodel. Findings name the elements that these leave.
    #[serde(default)]
    unfold: Vec<Name>,
    passes: Vec<Name>,
    detour: Option<Detour>,
    output: String,
    #[serde(default)]
    feedback: Vec<Name>,
    #[serde(default)]
    repair: Vec<Name>,
    #[serde(default)]
    params: Entries<Value>,
}

/// A graph that has a node of one of these types after the first pass goes on by the later passes of
/// another route, and `then` by these.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Detour {
    with: Vec<Name>,
    route: Name,
    then: Vec<Name>,
}

impl Manifest {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        notation::parse(source, |manifest: &Self| &manifest.version)
    }

    fn takes(&self, graph: &Graph) -> bool {
        graph.metamodel().names().contains(&self.input)
    }
}

pub struct Route<'a> {
    library: &'a Library,
    source: &'a Arc<Source>,
    manifest: Arc<Manifest>,
    /// A pass, and the rule set that extends it and runs in its place.
    variant: Option<(String, String)>,
}

/// Rule sets that have run, each with the applications of its rules.
pub type Fired = Vec<(Arc<Grammar>, Vec<u64>)>;

/// What a route's passes leave.
pub struct Translation {
    /// Its trace links lead back to the elements of the model, whose ids it shares.
    pub graph: Graph,
    pub emitted: Emitted,
    pub fired: Fired,
    /// What the unfolding made of the model, if it changed anything and trace links are kept.
    pub unfolded: Option<Graph>,
    pub took_detour: bool,
}

impl Library {
    pub fn route(&self, name: &str) -> Result<Route<'_>> {
        let source = &self.shelf.find(Part::Route, name, &[])?.source;
        Ok(Route {
            library: self,
            source,
            variant: None,
            manifest: self.manifests.get(name, || Manifest::parse(source).map(Arc::new))?,
        })
    }

    /// For a reading that writes something else than `target` does: that reading, and the route that goes on from there.
    pub(super) fn routes_through(&self, semantics: &str, target: &str) -> Option<[Route<'_>; 2]> {
        let (reading, output) = (self.route(semantics).ok()?, self.route(target).ok()?.manifest.output.clone());
        let mut all = self.shelf.all(Part::Route).filter_map(|entry| self.route(entry.name()).ok());
        let onward = all.find(|it| it.input() == reading.manifest.output && it.manifest.output == output)?;
        (reading.manifest.output != output).then_some([reading, onward])
    }

    /// The route for a graph to `target`, which names a route or its output. `semantics` names
    /// another route to the same output, or a rule set that extends one of its passes.
    pub fn route_for(&self, graph: &Graph, target: &str, semantics: Option<&str>) -> Result<Route<'_>> {
        if let Some(rules) =
            semantics.filter(|name| self.route(name).is_err() && self.shelf.find(Part::Rules, name, &[]).is_ok())
        {
            let (route, lineage) = (self.route_for(graph, target, None)?, self.lineage_names(rules)?);
            let Some(pass) =
                route.manifest.passes.iter().find(|pass| lineage.contains(pass)).map(|pass| pass.to_string())
            else {
                return Err(Diagnostic::new(format!("rule set `{rules}` extends no pass of route `{}`", route.name()))
                    .hint("give it `extends`, or a route.ron of its own"));
            };
            return Ok(Route { variant: Some((pass, rules.to_owned())), ..route });
        }
        let named = self.route(target)?;
        let output = named.manifest.output.clone();
        let route = semantics.map_or(Ok(named), |name| self.route(name))?;
        if route.manifest.output != output {
            return Err(Diagnostic::new(format!(
                "route `{}` writes `{}`, not `{output}`",
                route.name(),
                route.manifest.output
            )));
        }
        if route.manifest.takes(graph) {
            return Ok(route);
        }
        for entry in self.shelf.all(Part::Route).filter(|_| semantics.is_none()) {
            let other = self.route(entry.name())?;
            if other.manifest.output == output && other.manifest.takes(graph) {
                return Ok(other);
            }
        }
        let (input, given) = (route.manifest.input.as_str(), graph.metamodel().names().join("`, `"));
        Err(Diagnostic::new(format!(
            "route `{}` takes a model of metamodel `{input}`, and this one is of `{given}`",
            route.name()
        ))
        .hint(format!("write a route.ron with this input and the output \"{output}\", and give its folder to --rules")))
    }
}

impl Route<'_> {
    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// The metamodel that it takes.
    pub fn input(&self) -> &str {
        &self.manifest.input
    }

    fn grammars(&self, names: &[Name], graph: &Graph) -> Result<Vec<Arc<Grammar>>> {
        for name in names {
            self.library.own_metamodel(name).map_err(|error| error.at(name.span(self.source)))?;
        }
        let names = names.iter().map(|name| {
            self.variant.as_ref().filter(|(pass, _)| pass == &**name).map_or(name.as_str(), |(_, variant)| variant)
        });
        self.library.grammars_for(&names.collect::<Vec<_>>(), graph)
    }

    /// The rule sets that explain findings and mark them on the model.
    pub(super) fn feedback(&self, model: &Graph) -> Result<Vec<Arc<Grammar>>> {
        self.grammars(&self.manifest.feedback, model)
    }

    /// The rule sets that propose repairs, for the graph that the feedback rules left.
    pub(super) fn repair(&self, explained: &Graph) -> Result<Vec<Arc<Grammar>>> {
        self.grammars(&self.manifest.repair, explained)
    }

    /// Runs the passes in turn. Each parameter goes to every rule set that declares it.
    pub fn translate(&self, graph: Graph, options: &RunOptions, progress: &dyn Fn(&str, u64)) -> Result<Translation> {
        let translation = self.translate_or_turn_off(graph, options, progress)?;
        match self.manifest.detour.as_ref().filter(|_| translation.took_detour) {
            Some(detour) => {
                self.apply(&self.grammars(&detour.then, &translation.graph)?, translation, options, progress)
            }
            None => Ok(translation),
        }
    }

    /// The same, but a detour ends with the output of the route that it takes.
    pub(super) fn translate_or_turn_off(
        &self,
        graph: Graph,
        options: &RunOptions,
        progress: &dyn Fn(&str, u64),
    ) -> Result<Translation> {
        self.check_params(&graph, options)?;
        let (unfold, passes) =
            (self.grammars(&self.manifest.unfold, &graph)?, self.grammars(&self.manifest.passes, &graph)?);
        // A pass checks what it is given, and with none the model would go unchecked.
        let graph = if passes.is_empty() { Conformance::new(graph.metamodel())?.admit(graph)? } else { graph };
        let start =
            Translation { graph, emitted: Emitted::default(), fired: Vec::new(), unfolded: None, took_detour: false };
        let mut translation = self.apply(&unfold, start, options, progress)?;
        if options.trace_links && translation.fired.iter().flat_map(|(_, counts)| counts).any(|&count| count > 0) {
            translation.graph.inherit_origins();
            translation.unfolded = Some(translation.graph.clone());
        }
        let (first, later) = passes.split_at(passes.len().min(1));
        let translation = self.apply(first, translation, options, progress)?;
        let graph = &translation.graph;
        let is_there =
            |name: &Name| graph.metamodel().node_type(name).is_ok_and(|ty| graph.elements_of(ty).next().is_some());
        // A reading that was asked for must not be passed by.
        let varies_later = self.variant.as_ref().is_some_and(|(pass, _)| *pass != *self.manifest.passes[0]);
        let detour = self.manifest.detour.as_ref().filter(|detour| !varies_later && detour.with.iter().any(is_there));
        let Some(detour) = detour else {
            return self.apply(later, translation, options, progress);
        };
        let other = self.library.route(&detour.route).map_err(|error| error.at(detour.route.span(self.source)))?;
        let later = other.grammars(other.manifest.passes.get(1..).unwrap_or_default(), graph)?;
        self.apply(&later, Translation { took_detour: true, ..translation }, options, progress)
    }

    fn apply(
        &self,
        passes: &[Arc<Grammar>],
        mut translation: Translation,
        options: &RunOptions,
        progress: &dyn Fn(&str, u64),
    ) -> Result<Translation> {
        for grammar in passes {
            let outcome = self.run(grammar, translation.graph, options, progress)?;
            translation.fired.push((Arc::clone(grammar), outcome.applications));
            translation.emitted.append(&outcome.emitted);
            translation.graph = outcome.graph;
        }
        Ok(translation)
    }

    pub(super) fn has_param(&self, graph: &Graph, name: &str) -> bool {
        let params = vec![(name.to_owned(), String::new())];
        self.check_params(graph, &RunOptions { params, ..RunOptions::default() }).is_ok()
    }

    fn check_params(&self, graph: &Graph, options: &RunOptions) -> Result<()> {
        let Manifest { unfold, passes, detour, feedback, repair, .. } = &*self.manifest;
        let mut groups =
            [passes, unfold, feedback, repair].into_iter().chain(detour.as_ref().map(|detour| &detour.then));
        let mut known = Vec::new();
        for (name, _) in self.params(options) {
            while !known.contains(&name) {
                let Some(group) = groups.next() else {
                    let error =
                        Diagnostic::new(format!("no rule set of route `{}` has a parameter `{name}`", self.name()));
                    return Err(error.suggest(&name, known.iter().map(String::as_str)));
                };
                known.extend(self.grammars(group, graph)?.iter().flat_map(|grammar| grammar.param_names()));
            }
        }
        Ok(())
    }

    pub(super) fn run(
        &self,
        grammar: &Grammar,
        graph: Graph,
        options: &RunOptions,
        progress: &dyn Fn(&str, u64),
    ) -> Result<Outcome> {
        self.start(grammar, graph, options)?.finish(&mut |steps| progress(grammar.name(), steps))
    }

    pub(super) fn start<'g>(&self, grammar: &'g Grammar, graph: Graph, options: &RunOptions) -> Result<Run<'g>> {
        let params = self.params(options).filter(|(name, _)| grammar.param_names().contains(name)).collect();
        Run::start(grammar, graph, &RunOptions { params, ..*options })
    }

    /// The manifest's, and after them those that override them.
    fn params<'a>(&'a self, options: &'a RunOptions) -> impl Iterator<Item = (String, String)> + 'a {
        self.manifest
            .params
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_argument()))
            .chain(options.params.iter().cloned())
    }
}
