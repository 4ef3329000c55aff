//! Routes: manifests that say which rule sets take a model to a notation, and its findings back.

use std::sync::Arc;

use serde::Deserialize;

use super::Library;
use super::shelf::Part;
use crate::diagnostic::{Diagnostic, Result, Source};
use crate::graph::{Graph, Value};
use crate::notation::{self, Entries, Located, Name};
use crate::rewrite::{Emitted, Grammar, Outcome, Run, RunOptions};

#[derive(Deserialize)]
#[serde(rename = "Route", deny_unknown_fields)]
pub(super) struct Manifest {
    version: Located<u32>,
    pub name: Name,
    input: Name,
    passes: Vec<Name>,
    output: String,
    #[serde(default)]
    feedback: Vec<Name>,
    #[serde(default)]
    repair: Vec<Name>,
    #[serde(default)]
    params: Entries<Value>,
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

    fn grammars(&self, names: &[Name], graph: &Graph) -> Result<Vec<Arc<Grammar>>> {
        for name in names {
            self.library.grammar(name).map_err(|error| error.at(name.span(self.source)))?;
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
    pub fn translate(
        &self,
        mut graph: Graph,
        options: &RunOptions,
        progress: &dyn Fn(&str, u64),
    ) -> Result<Translation> {
        let passes = self.grammars(&self.manifest.passes, &graph)?;
        for (name, _) in self.params(options) {
            let declares =
                |grammars: &[Arc<Grammar>]| grammars.iter().any(|grammar| grammar.param_names().contains(&name));
            if !declares(&passes) && !declares(&self.feedback(&graph)?) && !declares(&self.repair(&graph)?) {
                let error = Diagnostic::new(format!("no rule set of route `{}` has a parameter `{name}`", self.name()));
                let known: Vec<_> = passes.iter().flat_map(|grammar| grammar.param_names()).collect();
                return Err(error.suggest(&name, known.iter().map(String::as_str)));
            }
        }
        let (mut emitted, mut fired) = (Emitted::default(), Vec::new());
        for grammar in passes {
            let outcome = self.run(&grammar, graph, options, progress)?;
            fired.push((grammar, outcome.applications));
            emitted.append(&outcome.emitted);
            graph = outcome.graph;
        }
        Ok(Translation { graph, emitted, fired })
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
