//! Finds on loading the mistakes that Rhai would find only when a script reaches them.

use rhai::{AST, ASTNode, Expr, FnCallExpr, Position, Stmt};

use super::changes::MAKERS;
use super::errors::locate;
use super::{Sandbox, Script, Variable, host, mentions};
use crate::diagnostic::{Diagnostic, Result};
use crate::graph::BUILT_IN_PROPERTIES;
use crate::notation::Code;

/// Functions that the interpreter itself provides.
const INTRINSICS: [&str; 10] =
    ["print", "debug", "type_of", "Fn", "call", "curry", "is_def_var", "is_def_fn", "is_shared", "contains"];

/// Host functions that take a type's name, and as which argument.
const TAKE_A_TYPE: [(&str, usize); 10] = [
    ("incoming", 1),
    ("outgoing", 1),
    ("in_degree", 1),
    ("out_degree", 1),
    ("is_a", 1),
    ("add_edge", 1),
    ("add_node", 0),
    ("retype", 1),
    ("elements", 0),
    ("count", 0),
];

impl Sandbox {
    pub(super) fn check(&self, ast: &AST, code: &Code, variables: &[Variable]) -> Result<()> {
        // A label that the script also declares as a variable may be anything where it is used.
        let mut redeclared: Vec<String> = ast
            .iter_functions()
            .filter(|function| !function.name.starts_with("anon$"))
            .flat_map(|function| function.params)
            .map(str::to_owned)
            .collect();
        redeclared.extend(
            code.text.split('|').skip(1).flat_map(|between| between.split(',')).map(|name| name.trim().to_owned()),
        );
        walk(ast, &mut |node| match node {
            ASTNode::Stmt(Stmt::Var(declaration, ..)) => redeclared.push(declaration.0.name.to_string()),
            ASTNode::Stmt(Stmt::For(header, _)) => {
                redeclared.extend(header.1.iter().chain([&header.0]).map(|name| name.name.to_string()))
            }
            _ => {}
        });
        let mut outcome = Ok(());
        walk(ast, &mut |node| {
            let found = match node {
                ASTNode::Stmt(Stmt::FnCall(call, at)) | ASTNode::Expr(Expr::FnCall(call, at)) => {
                    self.check_call(ast, call, 0, *at)
                }
                ASTNode::Expr(Expr::MethodCall(call, at)) => self.check_call(ast, call, 1, *at),
                ASTNode::Expr(Expr::Dot(parts, ..)) => match (&parts.lhs, first_property(&parts.rhs)) {
                    (Expr::Variable(owner, ..), Some((property, at)))
                        if !redeclared.iter().any(|name| name == owner.1.as_str()) =>
                    {
                        self.check_property(&owner.1, property, variables).map_err(|error| (error, at))
                    }
                    _ => Ok(()),
                },
                _ => Ok(()),
            };
            outcome = outcome.clone().and(found);
        });
        outcome.map_err(|(error, at)| error.at(locate(code, at)))
    }

    /// Whether an action could delete something or end the run or, if `in_any_way`, change anything but the emitted text.
    pub fn may_change(&self, action: &Script, in_any_way: bool) -> bool {
        let helpers =
            self.helpers.values().filter(|_| self.helpers.keys().any(|(name, _)| mentions(action.text(), name)));
        let changes = |text: &str| {
            // Any `=` or method might assign. To be unsure too often is the safe side.
            let is_call = |after_dot: &str| {
                after_dot
                    .trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c.is_whitespace())
                    .starts_with('(')
            };
            let assigns = text.contains('=') || text.split('.').skip(1).any(is_call);
            ["delete", "reroute", "fail", "throw"].iter().any(|word| mentions(text, word))
                || in_any_way && (assigns || MAKERS.iter().any(|name| mentions(text, name)))
        };
        changes(action.text()) || helpers.into_iter().any(|code| changes(&code.text))
    }

    /// `receivers` is 1 for a method call, whose first argument stands before the dot.
    fn check_call(
        &self,
        ast: &AST,
        call: &FnCallExpr,
        receivers: usize,
        at: Position,
    ) -> Result<(), (Diagnostic, Position)> {
        let name = call.name.as_str();
        let scripted = || {
            self.helpers.keys().map(|(name, _)| name.as_str()).chain(ast.iter_functions().map(|function| function.name))
        };
        if call.op_token.is_some() || scripted().any(|known| known == name) {
            return Ok(());
        }
        if !(INTRINSICS.contains(&name) || self.functions.iter().any(|known| known == name)) {
            let known = scripted().chain(self.functions.iter().map(|name| name.as_str()));
            return Err((Diagnostic::new(format!("unknown function `{name}`")).suggest(name, known), at));
        }
        let type_argument = TAKE_A_TYPE
            .iter()
            .find(|(known, _)| *known == name)
            .and_then(|(_, index)| call.args.get(index.checked_sub(receivers)?));
        match type_argument {
            Some(Expr::StringConstant(ty, at)) => self.metamodel.any_type(ty).map(drop).map_err(|error| (error, *at)),
            _ => Ok(()),
        }
    }

    fn check_property(&self, owner: &str, property: &str, variables: &[Variable]) -> Result<()> {
        if let Some(global) = host::GLOBALS.iter().position(|&global| global == owner) {
            let known = [&self.vocabulary.params, &self.vocabulary.variables][global];
            return match known.iter().any(|name| name == property) {
                true => Ok(()),
                false => Err(Diagnostic::new(format!("the grammar declares no `{property}` under `{owner}`"))
                    .suggest(property, known.iter().map(String::as_str))),
            };
        }
        let Some((_, Some(ty))) = variables.iter().find(|variable| variable.name == owner).and_then(Variable::label)
        else {
            return Ok(());
        };
        let some_subtype_has_it = || {
            self.metamodel
                .subtypes(ty)
                .any(|subtype| self.metamodel[subtype].attributes.iter().any(|known| known.name == property))
        };
        match BUILT_IN_PROPERTIES.contains(&property) || some_subtype_has_it() {
            true => Ok(()),
            false => self.metamodel[ty].attribute(property).map(drop),
        }
    }
}

/// The `b` of `a.b`, `a.b.c` or `a.b[0]`, given what follows the first dot.
fn first_property(rest: &Expr) -> Option<(&str, Position)> {
    match rest {
        Expr::Property(property, at) => Some((&property.2, *at)),
        Expr::Dot(parts, ..) | Expr::Index(parts, ..) => first_property(&parts.lhs),
        _ => None,
    }
}

fn walk(ast: &AST, visit: &mut dyn FnMut(&ASTNode<'_>)) {
    ast.walk(&mut |path| {
        path.last().into_iter().for_each(&mut *visit);
        true
    });
}
