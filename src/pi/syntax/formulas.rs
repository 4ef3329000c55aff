//! Parses formulas of MWB's mu-calculus, and pushes their negations inwards.

use super::{Rule, Script, Site, Token, Tokens, names};
use crate::diagnostic::Result;

/// A name of the formula, by its number.
pub type Variable = usize;
type NodeId = usize;

/// The whole is node 0.
#[derive(Default)]
pub struct Formula {
    pub nodes: Vec<Node>,
    /// Where each variable is bound or, if it is free, first used.
    pub variables: Vec<Site>,
    pub free: Vec<Variable>,
    /// Modalities that bind a name, and whether the formula has another of that name around them.
    pub binding: Vec<(Site, bool)>,
}

/// `all` tells a conjunction from a disjunction, a box from a diamond, and a quantifier's negation from itself.
pub enum Node {
    Junction {
        all: bool,
        parts: Vec<NodeId>,
    },
    Compare {
        same: bool,
        names: [Variable; 2],
    },
    Step {
        all: bool,
        modality: Modality,
        then: NodeId,
    },
    Quantify {
        all: bool,
        quantifier: Quantifier,
        variable: Variable,
        then: NodeId,
    },
    /// The priority is odd for a least one, and does not fall inwards.
    Fixpoint {
        priority: u32,
        parameters: Vec<Variable>,
        body: NodeId,
    },
    Enter {
        fixpoint: NodeId,
        arguments: Vec<Variable>,
    },
}

#[derive(Clone, Copy)]
pub enum Modality {
    Silent,
    /// If it `binds`, any channel will do, and the variable stands for it afterwards.
    Talk {
        is_output: bool,
        channel: Variable,
        binds: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quantifier {
    Received,
    Sent,
    Extruded,
}

/// What holds around a subformula.
#[derive(Clone, Copy, Default)]
struct Context {
    is_negated: bool,
    priority: u32,
}

struct Builder<'a> {
    script: &'a Script,
    formula: Formula,
    modalities_bind: bool,
    free: Vec<(&'a str, Variable)>,
    scope: Vec<(&'a str, Variable)>,
    /// Each with whether it stands under a negation.
    fixpoints: Vec<(&'a str, NodeId, bool)>,
}

impl Formula {
    /// In `check` a modality binds its name, and in `prove` it uses it.
    pub(super) fn parse(script: &Script, text: &str, modalities_bind: bool) -> Result<Self> {
        let token = script.parse(Rule::one_formula, text)?.next().expect("the rule is one formula");
        let (formula, free, scope, fixpoints) = Default::default();
        let mut builder = Builder { script, formula, modalities_bind, free, scope, fixpoints };
        let whole = builder.hole();
        builder.formula(token, whole, Context::default())?;
        builder.formula.free = builder.free.into_iter().map(|(_, variable)| variable).collect();
        Ok(builder.formula)
    }
}

impl<'a> Builder<'a> {
    /// A node that is filled in later.
    fn hole(&mut self) -> NodeId {
        self.formula.nodes.push(Node::Junction { all: true, parts: Vec::new() });
        self.formula.nodes.len() - 1
    }

    /// Fills a hole with a node that has one of its own, and returns that.
    fn wrap(&mut self, hole: NodeId, node: impl FnOnce(NodeId) -> Node) -> NodeId {
        let inner = self.hole();
        self.formula.nodes[hole] = node(inner);
        inner
    }

    fn add_variable(&mut self, name: &'a str) -> (&'a str, Variable) {
        self.formula.variables.push(self.script.site(name));
        (name, self.formula.variables.len() - 1)
    }

    fn bind(&mut self, name: &'a str) -> Variable {
        let entry = self.add_variable(name);
        self.scope.push(entry);
        entry.1
    }

    fn known(&self, name: &str) -> Option<Variable> {
        self.free.iter().chain(&self.scope).rfind(|(known, _)| *known == name).map(|&(_, variable)| variable)
    }

    fn name(&mut self, name: &'a str) -> Variable {
        self.known(name).unwrap_or_else(|| {
            let entry = self.add_variable(name);
            self.free.push(entry);
            entry.1
        })
    }

    fn formula(&mut self, token: Token<'a>, mut hole: NodeId, context: Context) -> Result<()> {
        let mut tokens = token.into_inner().rev();
        while let Some(term) = tokens.next() {
            let Some(operator) = tokens.next() else { return self.term(term, hole, context) };
            let (all, right) = ((operator.as_rule() == Rule::and) != context.is_negated, self.hole());
            hole = self.wrap(hole, |left| Node::Junction { all, parts: vec![left, right] });
            self.term(term, right, context)?;
        }
        Ok(())
    }

    fn term(&mut self, token: Token<'a>, mut hole: NodeId, mut context: Context) -> Result<()> {
        let (outer, mut tokens) = ((self.scope.len(), self.fixpoints.len()), token.into_inner().peekable());
        while let Some(token) = tokens.next() {
            let (rule, mut inner) = (token.as_rule(), token.clone().into_inner().peekable());
            let mut word = || inner.next().expect("the grammar gives it").as_str();
            let is_box = matches!(rule, Rule::box_ | Rule::weak_box) != context.is_negated;
            match rule {
                Rule::not => context.is_negated = !context.is_negated,
                Rule::diamond | Rule::box_ => {
                    let modality = self.modality(word(), self.modalities_bind);
                    hole = self.wrap(hole, |then| Node::Step { all: is_box, modality, then });
                }
                Rule::weak_diamond | Rule::weak_box => {
                    hole = self.silent_steps(hole, is_box, context);
                    if let modality @ Modality::Talk { .. } = self.modality(word(), false) {
                        hole = self.wrap(hole, |then| Node::Step { all: is_box, modality, then });
                        hole = self.silent_steps(hole, is_box, context);
                    }
                }
                Rule::quantifier => hole = self.quantifier(word(), word(), hole, &mut context)?,
                Rule::same | Rule::different => {
                    let (same, names) = ((rule == Rule::same) != context.is_negated, [word(), word()]);
                    self.formula.nodes[hole] = Node::Compare { same, names: names.map(|name| self.name(name)) };
                }
                Rule::applied => self.applied(inner, hole, context)?,
                Rule::formula => self.formula(token, hole, context)?,
                Rule::word => self.formula.nodes[hole] = self.word(token.as_str(), &mut tokens, context)?,
                _ => {}
            }
        }
        self.scope.truncate(outer.0);
        self.fixpoints.truncate(outer.1);
        Ok(())
    }

    fn modality(&mut self, action: &'a str, binds: bool) -> Modality {
        if action == "t" {
            return Modality::Silent;
        }
        let (is_output, name) = (action.starts_with('\''), action.trim_start_matches('\'').trim_start());
        if binds {
            self.formula.binding.push((self.script.site(name), self.known(name).is_some()));
        }
        Modality::Talk { is_output, channel: if binds { self.bind(name) } else { self.name(name) }, binds }
    }

    /// `mu X.(hole | <t>X)`, or its dual.
    fn silent_steps(&mut self, hole: NodeId, all: bool, mut context: Context) -> NodeId {
        let (fixpoint, body) = self.fixpoint(hole, !all, Vec::new(), Vec::new(), &mut context);
        let step = self.hole();
        let again = self.wrap(step, |then| Node::Step { all, modality: Modality::Silent, then });
        self.formula.nodes[again] = Node::Enter { fixpoint, arguments: Vec::new() };
        self.wrap(body, |now| Node::Junction { all, parts: vec![now, step] })
    }

    /// Returns the fixpoint's node, and the hole for its body.
    fn fixpoint(
        &mut self,
        hole: NodeId,
        is_least: bool,
        parameters: Vec<Variable>,
        arguments: Vec<Variable>,
        context: &mut Context,
    ) -> (NodeId, NodeId) {
        context.priority += u32::from((context.priority % 2 == 1) != is_least);
        let fixpoint = self.wrap(hole, |fixpoint| Node::Enter { fixpoint, arguments });
        (fixpoint, self.wrap(fixpoint, |body| Node::Fixpoint { priority: context.priority, parameters, body }))
    }

    fn named_fixpoint(
        &mut self,
        [keyword, name]: [&'a str; 2],
        hole: NodeId,
        [parameters, arguments]: [Vec<Variable>; 2],
        context: &mut Context,
    ) -> Result<NodeId> {
        let is_least = match keyword {
            "mu" | "min" => true,
            "nu" | "max" => false,
            _ => {
                let error = self.script.error(keyword, format!("`{keyword}` binds nothing in a formula"));
                return Err(error.suggest(keyword, ["mu", "nu", "Pi", "exists", "Sigma", "Bsigma"]));
            }
        };
        self.expect_arguments(name, parameters.len(), arguments.len())?;
        let (fixpoint, body) = self.fixpoint(hole, is_least != context.is_negated, parameters, arguments, context);
        self.fixpoints.push((name, fixpoint, context.is_negated));
        Ok(body)
    }

    fn expect_arguments(&self, name: &str, wanted: usize, given: usize) -> Result<()> {
        let message = || format!("`{name}` has {wanted} names as parameters, and is given {given}");
        if wanted == given { Ok(()) } else { Err(self.script.error(name, message())) }
    }

    fn quantifier(&mut self, keyword: &'a str, name: &'a str, hole: NodeId, context: &mut Context) -> Result<NodeId> {
        let (quantifier, all) = match keyword {
            "Pi" | "all" => (Quantifier::Received, true),
            "exists" | "some" => (Quantifier::Received, false),
            "Sigma" => (Quantifier::Sent, false),
            "Bsigma" => (Quantifier::Extruded, false),
            _ => return self.named_fixpoint([keyword, name], hole, Default::default(), context),
        };
        let (all, variable) = (all != context.is_negated, self.bind(name));
        Ok(self.wrap(hole, |then| Node::Quantify { all, quantifier, variable, then }))
    }

    /// `(nu X(a).F)(b)`
    fn applied(&mut self, mut tokens: Tokens<'a>, hole: NodeId, mut context: Context) -> Result<()> {
        let words = [(); 2].map(|()| tokens.next().expect("a keyword and a name").as_str());
        let (parameters, body) = (names(&mut tokens), tokens.next().expect("a fixpoint has a body"));
        let arguments = names(&mut tokens).map(|name| self.name(name)).collect();
        let parameters = parameters.map(|name| self.bind(name)).collect();
        let hole = self.named_fixpoint(words, hole, [parameters, arguments], &mut context)?;
        self.formula(body, hole, context)
    }

    fn word(&mut self, word: &'a str, tokens: &mut Tokens<'a>, context: Context) -> Result<Node> {
        let arguments: Vec<Variable> = names(tokens).map(|name| self.name(name)).collect();
        if matches!(word, "TT" | "FF") && arguments.is_empty() {
            return Ok(Node::Junction { all: (word == "TT") != context.is_negated, parts: Vec::new() });
        }
        let Some(&(_, fixpoint, is_negated)) = self.fixpoints.iter().rfind(|(name, ..)| *name == word) else {
            let error = self.script.error(word, format!("no fixpoint around this is called `{word}`"));
            return Err(error.hint("`nu X.` and `mu X.` bind tighter than `&` and `|`, so put their body in brackets"));
        };
        if is_negated != context.is_negated {
            return Err(self.script.error(word, format!("`{word}` is negated inside its own fixpoint")));
        }
        if let Node::Fixpoint { parameters, .. } = &self.formula.nodes[fixpoint] {
            self.expect_arguments(word, parameters.len(), arguments.len())?;
        }
        Ok(Node::Enter { fixpoint, arguments })
    }
}
