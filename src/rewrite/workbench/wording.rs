//! Parts of a compiled rule, in words again.

use crate::graph::{Metamodel, Value};
use crate::rewrite::Grammar;
use crate::rewrite::pattern::{Label, Slot};
use crate::rewrite::rule::Rule;
use crate::rewrite::script::{Expression, Read};

#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    pub grammar: &'a Grammar,
    pub rule: &'a Rule,
}

impl<'a> Words<'a> {
    pub fn metamodel(self) -> &'a Metamodel {
        self.grammar.metamodel()
    }

    pub fn label(self, slot: Slot) -> &'a Label {
        &self.rule.labels[slot.index()]
    }

    pub fn name(self, slot: Slot) -> &'a str {
        &self.label(slot).name
    }

    pub fn type_name(self, slot: Slot) -> &'a str {
        self.label(slot).ty.map_or("node", |ty| &self.metamodel()[ty].name)
    }

    pub fn expression(self, expression: &Expression) -> String {
        let operand = |operand: &Expression| match operand {
            Expression::Chain { .. } | Expression::Binary(..) => format!("({})", self.expression(operand)),
            _ => self.expression(operand),
        };
        let vocabulary = self.grammar.sandbox.vocabulary();
        match expression {
            Expression::Constant(value) => literal(value),
            Expression::Param(index) => format!("params.{}", vocabulary.params[*index]),
            Expression::Column(slot, attribute, _) | Expression::Read(Read::Attribute(slot, attribute)) => {
                format!("{}.{}", self.name(*slot), self.metamodel().attribute_name(*attribute))
            }
            Expression::Read(Read::Variable(index)) => {
                match self.rule.params.iter().find(|(_, variable)| variable == index) {
                    Some((name, _)) => name.clone(),
                    None => format!("vars.{}", vocabulary.variables[*index]),
                }
            }
            Expression::Not(inner) => format!("!{}", operand(inner)),
            Expression::Chain { while_they_are, operands } => {
                operands.iter().map(operand).collect::<Vec<_>>().join(if *while_they_are { " && " } else { " || " })
            }
            Expression::Binary(operator, operands) => {
                format!("{} {} {}", operand(&operands[0]), operator.symbol(), operand(&operands[1]))
            }
        }
    }
}

/// Text in quotes, and the rest as it is.
pub(super) fn literal(value: &Value) -> String {
    value.as_text().map_or_else(|| value.to_string(), |text| format!("{text:?}"))
}
