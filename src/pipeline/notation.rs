//! Writes a model, and what is claimed of it, in a checker's notation.

use super::atoms::Vocabulary;
use super::ground::{self, Claim, Ground};
use super::lowering::Lowered;
use super::steps::Steps;
use super::witness::Tracer;
use super::{CheckOptions, Library, Progress, Route, Translation, Via, fit};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::formats::{Model, write_ron};
use crate::graph::NodeId;
use crate::logic::{Formula, Logic, Requirement, Term};
use crate::net::{Net, Observer, Setting};
use crate::rewrite::RunOptions;
use crate::search::{Limit, Limits};

/// The parameter that says how many tokens a place can hold.
const TOKENS: &str = "tokens";
const USUAL_TOKENS: u32 = 3;

/// A route from the `ground` metamodel, and the net that it is to write.
pub(super) struct Notation<'a> {
    pub library: &'a Library,
    pub route: Route<'a>,
    pub tracer: &'a Tracer<'a>,
    pub steps: &'a Steps,
    pub options: &'a CheckOptions<'a>,
}

/// The ways to claim a requirement. One of each list is needed.
pub(super) struct Claims {
    pub formula: Vec<Claim>,
    pub deadline: Option<Claim>,
    /// About all runs in place of the fair ones, so only its truth says something.
    pub stronger: Option<Claim>,
}

/// The number of tokens that is asked for, if any.
pub(super) fn stated_tokens(run: &RunOptions) -> Result<Option<u32>> {
    let parse = |(_, text): &(String, String)| {
        text.parse()
            .ok()
            .filter(|tokens| (1..=60_000).contains(tokens))
            .ok_or_else(|| Diagnostic::new("`tokens` is a number from 1 to 60,000"))
    };
    run.params.iter().rfind(|(name, _)| name == TOKENS).map(parse).transpose()
}

/// The same options, without the parameters that are for the notation alone.
pub(super) fn for_the_net<'a>(
    library: &Library,
    notation: &str,
    options: &CheckOptions<'a>,
) -> Result<CheckOptions<'a>> {
    let (route, mut options) = (library.route(notation)?, options.clone());
    let empty = crate::graph::Graph::new(&library.metamodel(&[ground::METAMODEL])?);
    options.run.params.retain(|(name, _)| name != TOKENS && !route.has_param(&empty, name));
    Ok(options)
}

impl Notation<'_> {
    /// Also returns the claims' nodes.
    pub fn write(
        &self,
        net: &Net,
        tokens: u32,
        claims: &[(&Claim, &str, &Span)],
    ) -> Result<(Translation, Vec<NodeId>)> {
        let metamodel = self.library.metamodel(&[ground::METAMODEL])?;
        let mut ground = Ground::new(&metamodel, self.tracer, net, &self.steps.groups, tokens)?;
        let nodes = claims.iter().map(|&(claim, name, span)| ground.claim(claim, name, span)).collect::<Result<_>>()?;
        let mut run = self.options.run.clone();
        run.params.retain(|(name, _)| self.route.has_param(&ground.graph, name));
        let progress = |rules: &str, steps| (self.options.progress)(Progress::Rewriting { rules, steps });
        Ok((self.route.translate(ground.graph, &run, &progress)?, nodes))
    }
}

/// An error says why no checker can be asked.
pub(super) fn claims_for(
    observer: &mut Observer,
    setting: &Setting<'_>,
    requirement: &Requirement,
) -> Result<Claims, String> {
    let (formula, is_timed) = (&setting.at_every_start(&requirement.formula), setting.net.has_durations());
    if is_timed && formula.counts_steps() {
        return Err("`X` would count units of time as steps".to_owned());
    }
    let atoms = observer.atoms(setting, formula.counts_steps())?;
    let term = |formula: &Formula| Term::of(formula, &atoms).ok_or_else(|| Limit::Formula.to_string());
    let whole = term(formula)?;
    let forms = whole.forms(formula.logic(), setting.is_fair && setting.net.has_cycles(), is_timed);
    if forms.is_empty() {
        let what = if is_timed { "in a model with times" } else { "under fairness (see --unfair)" };
        return Err(format!("it has no form in LTL, and only the built-in checker takes such CTL {what}"));
    }
    let seen = |formula: &Formula| Ok::<_, String>(Term::all([atoms[0].clone(), term(formula)?]));
    let within = |it: &crate::logic::Deadline| {
        Ok::<_, String>(Claim::Within(
            it.premise.iter().chain([&it.goal]).map(seen).collect::<Result<_, _>>()?,
            it.time,
        ))
    };
    let deadline = requirement.deadline.as_ref().map(within).transpose()?;
    let mut unfair = whole.forms(formula.logic(), false, is_timed).into_iter();
    let stronger = unfair.find(|form| form.logic == Logic::Branching && form.has_counterexample).map(Claim::Formula);
    Ok(Claims { stronger, formula: forms.into_iter().map(Claim::Formula).collect(), deadline })
}

/// A model as text, and the requirements that this had to leave out.
pub struct Written {
    pub text: String,
    pub refusals: Vec<Diagnostic>,
}

/// `target` names a route. With one from the `ground` metamodel, the text has the requirements, or else asks for deadlocks.
pub fn translate(library: &Library, model: Model, target: &str, options: &CheckOptions<'_>) -> Result<Written> {
    let Some(route) = library.route(target).ok().filter(|route| route.input() == ground::METAMODEL) else {
        return with_no_claims(library, model, target, options).map(|text| Written { text, refusals: Vec::new() });
    };
    let to_net = library.route_for(&model.graph, Via::Net.route(), options.semantics)?;
    let own = CheckOptions { via: Some(Via::Net), ..for_the_net(library, target, options)? };
    let Lowered { translation, labelled, .. } =
        Lowered::of(&to_net, &model.graph, &own, None)?.expect("there is no deadline");
    let graph = translation.unfolded.as_ref().unwrap_or(&model.graph);
    let tracer = &Tracer { model: graph, translated: &translation.graph, lowered: &labelled };
    let notation = Notation { library, route, tracer, steps: &Steps::of(tracer), options };
    let (Translation { graph, emitted, .. }, refusals) = with_claims(&notation, &model)?;
    let text =
        if emitted.text().is_empty() { write_ron(&model.name, &model.id, &graph) } else { emitted.text().to_owned() };
    Ok(Written { text, refusals })
}

fn with_no_claims(library: &Library, model: Model, target: &str, options: &CheckOptions<'_>) -> Result<String> {
    let progress = |rules: &str, steps| (options.progress)(Progress::Rewriting { rules, steps });
    let (mut graph, mut run) = (model.graph, options.run.clone());
    let route = match options.semantics.and_then(|semantics| library.routes_through(semantics, target)) {
        Some([reading, onward]) => {
            let mut first = run.clone();
            (first.params, run.params) = run.params.into_iter().partition(|(name, _)| reading.has_param(&graph, name));
            graph = library
                .route_for(&graph, reading.name(), options.semantics)?
                .translate(graph, &first, &progress)?
                .graph;
            onward
        }
        None => library.route_for(&graph, target, options.semantics)?,
    };
    if let Some(requirement) = options.requirements.first() {
        return Err(requirement.span.error(format!("route `{}` writes no requirements", route.name())));
    }
    let text = route.translate(graph, &run, &progress)?.emitted.text().to_owned();
    if text.is_empty() {
        let error = Diagnostic::new(format!("route `{}` emits no text", route.name()));
        return Err(error.hint("`regraft rewrite` with its last pass writes the graph that it makes"));
    }
    Ok(text)
}

fn with_claims(notation: &Notation<'_>, model: &Model) -> Result<(Translation, Vec<Diagnostic>)> {
    let Notation { tracer, steps, options, .. } = *notation;
    let tokens = stated_tokens(&options.run)?.unwrap_or(USUAL_TOKENS);
    let standard = [(&Claim::NoCut, "no run is cut", &model.span), (&Claim::NoDeadlock, "no deadlock", &model.span)];
    if options.requirements.is_empty() {
        return Ok((notation.write(&tracer.lowered.net, tokens, &standard)?.0, Vec::new()));
    }
    let setting = Setting { is_fair: options.fair, ..steps.setting(tracer, Limits::default()) };
    let (vocabulary, mut observer) = (Vocabulary::new(tracer, &model.name, &steps.runners), Observer::new(&setting));
    let (mut taken, mut refusals) = (Vec::new(), Vec::new());
    for requirement in options.requirements {
        fit::picks_another(requirement, model).map_or(Ok(()), Err)?;
        let propositions =
            &requirement.atoms.iter().map(|atom| vocabulary.proposition(atom)).collect::<Result<Vec<_>>>()?;
        let (name, span) = (requirement.name.as_str(), &requirement.span);
        let chosen = claims_for(&mut observer, &Setting { propositions, ..setting }, requirement).and_then(|claims| {
            let mut reason = String::new();
            let mut is_taken = |claim: &Claim| {
                notation
                    .write(&observer.net, tokens, &[(claim, name, span)])
                    .map_err(|error| reason = error.message().to_owned())
                    .is_ok()
            };
            // An answer that must be inverted is the last resort for someone who reads it.
            let (inverted, direct): (Vec<_>, Vec<_>) =
                claims.formula.into_iter().partition(|it| matches!(it, Claim::Formula(form) if form.is_inverted));
            let first = direct.into_iter().chain(inverted).find(|claim| is_taken(claim));
            first
                .filter(|_| claims.deadline.iter().all(is_taken))
                .map(|first| [Some(first), claims.deadline])
                .ok_or(reason)
        });
        match chosen {
            Ok(claims) => taken.extend(claims.into_iter().flatten().map(|claim| (label(&claim, name), claim, span))),
            Err(reason) => refusals.push(span.error(format!("the requirement \"{name}\" is left out: {reason}"))),
        }
    }
    if taken.is_empty() {
        return Err(refusals.remove(0));
    }
    let claims: Vec<_> = [standard[0]]
        .into_iter()
        .chain(taken.iter().map(|(name, claim, span)| (claim, name.as_str(), *span)))
        .collect();
    Ok((notation.write(&observer.net, tokens, &claims)?.0, refusals.into_iter().map(Diagnostic::warning).collect()))
}

fn label(claim: &Claim, name: &str) -> String {
    match claim {
        Claim::Formula(form) if form.is_inverted => format!("the opposite of {name}"),
        Claim::Within(..) => format!("the time of {name}"),
        _ => name.to_owned(),
    }
}
