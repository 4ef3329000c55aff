//! Evaluates simple expressions without calling Rhai.
//!
//! It either gives the answer that Rhai would give, or none: overflow, floats and mixed types are
//! left to Rhai, which also words the errors.

use rhai::{AST, ASTFlags, Expr, FnCallExpr, Stmt};

use super::{Binding, Sandbox, Variable, host};
use crate::graph::{AttributeId, Text, Value};
use crate::rewrite::pattern::Slot;
use crate::rewrite::world::World;

#[derive(Clone, Debug)]
pub(in crate::rewrite) enum Expression {
    Constant(Value),
    Param(usize),
    Read(Read),
    /// An attribute that has the same place in every type that the label can have.
    Column(Slot, AttributeId, usize),
    Not(Box<Self>),
    /// `&&` goes on while its operands are true, `||` while they are false.
    Chain {
        while_they_are: bool,
        operands: Vec<Self>,
    },
    Binary(Operator, Box<[Self; 2]>),
}

#[derive(Clone, Copy, Debug)]
pub(in crate::rewrite) enum Read {
    Attribute(Slot, AttributeId),
    Variable(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::rewrite) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// Holds if the left operand is less, equal or greater, as these say.
    Compare([bool; 3]),
}

#[derive(Clone, Copy)]
pub(in crate::rewrite) enum Scalar<'a> {
    Bool(bool),
    Int(i64),
    Text(&'a Text),
}

impl<'a> Scalar<'a> {
    #[inline(always)]
    fn of(value: &'a Value) -> Option<Self> {
        match value {
            Value::Bool(value) => Some(Self::Bool(*value)),
            Value::Int(value) => Some(Self::Int(*value)),
            Value::Text(value) => Some(Self::Text(value)),
            _ => None,
        }
    }
}

impl Expression {
    #[inline(always)]
    pub fn evaluate<'a>(&'a self, world: &'a World, ids: &[u32]) -> Option<Scalar<'a>> {
        match self {
            Self::Binary(operator, operands) => {
                operator.apply(operands[0].operand(world, ids)?, operands[1].operand(world, ids)?)
            }
            _ => self.operand(world, ids),
        }
    }

    /// Apart from `evaluate` so that one operator on plain operands, the usual case, makes no call.
    #[inline(always)]
    fn operand<'a>(&'a self, world: &'a World, ids: &[u32]) -> Option<Scalar<'a>> {
        let Some(value) = self.leaf_value(world, ids) else { return self.combine(world, ids) };
        Scalar::of(value)
    }

    /// None if it has operands.
    #[inline(always)]
    pub fn leaf_value<'a>(&'a self, world: &'a World, ids: &[u32]) -> Option<&'a Value> {
        match self {
            Self::Column(slot, _, column) => Some(world.graph.value_in(slot.element(ids), *column)),
            Self::Constant(value) => Some(value),
            Self::Param(index) => Some(&world.params[*index]),
            Self::Read(Read::Variable(index)) => Some(&world.variables[*index]),
            Self::Read(Read::Attribute(slot, attribute)) => world.graph.value(slot.element(ids), *attribute),
            _ => None,
        }
    }

    #[inline(never)]
    fn combine<'a>(&'a self, world: &'a World, ids: &[u32]) -> Option<Scalar<'a>> {
        let truth = |operand: &Self| match operand.evaluate(world, ids)? {
            Scalar::Bool(value) => Some(value),
            _ => None,
        };
        match self {
            Self::Binary(..) => self.evaluate(world, ids),
            Self::Not(operand) => Some(Scalar::Bool(!truth(operand)?)),
            Self::Chain { while_they_are, operands } => {
                let decisive = operands.iter().map(truth).find(|&value| value != Some(*while_they_are));
                decisive.unwrap_or(Some(*while_they_are)).map(Scalar::Bool)
            }
            _ => None,
        }
    }

    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Not(operand) => operand.leaves(),
            Self::Chain { operands, .. } => operands.iter().flat_map(Self::leaves).collect(),
            Self::Binary(_, operands) => operands.iter().flat_map(Self::leaves).collect(),
            leaf => vec![leaf],
        }
    }

    pub fn reads(&self) -> Vec<Read> {
        let read = |leaf: &Self| match *leaf {
            Self::Read(read) => Some(read),
            Self::Column(slot, attribute, _) => Some(Read::Attribute(slot, attribute)),
            _ => None,
        };
        self.leaves().into_iter().filter_map(read).collect()
    }

    pub fn slots(&self) -> Vec<Slot> {
        self.reads()
            .into_iter()
            .filter_map(|read| if let Read::Attribute(slot, _) = read { Some(slot) } else { None })
            .collect()
    }
}

impl Operator {
    pub const EQUAL: Self = Self::Compare([false, true, false]);

    const ALL: [(&str, Self); 11] = [
        ("+", Self::Add),
        ("-", Self::Subtract),
        ("*", Self::Multiply),
        ("/", Self::Divide),
        ("%", Self::Remainder),
        ("==", Self::EQUAL),
        ("!=", Self::Compare([true, false, true])),
        ("<", Self::Compare([true, false, false])),
        ("<=", Self::Compare([true, true, false])),
        (">", Self::Compare([false, false, true])),
        (">=", Self::Compare([false, true, true])),
    ];

    fn named(symbol: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|&(known, _)| known == symbol).map(|(_, operator)| operator)
    }

    pub fn symbol(self) -> &'static str {
        Self::ALL.into_iter().find(|&(_, known)| known == self).map_or("?", |(symbol, _)| symbol)
    }

    /// As in Rhai, values of different kinds are unequal, and nothing else.
    pub fn compares(self, left: &Value, right: &Value) -> bool {
        match Scalar::of(left).zip(Scalar::of(right)).and_then(|(left, right)| self.apply(left, right)) {
            Some(answer) => matches!(answer, Scalar::Bool(true)),
            None => self.symbol() == "!=",
        }
    }

    #[inline(always)]
    fn apply<'a>(self, left: Scalar<'_>, right: Scalar<'_>) -> Option<Scalar<'a>> {
        use Scalar::{Bool, Int};
        let compared = |holds: [bool; 3], order: std::cmp::Ordering| Some(Bool(holds[(order as i8 + 1) as usize]));
        match (self, left, right) {
            (Self::Compare(holds), Int(a), Int(b)) => compared(holds, a.cmp(&b)),
            (Self::Compare(holds), Bool(a), Bool(b)) => compared(holds, a.cmp(&b)),
            (Self::Compare(holds), Scalar::Text(a), Scalar::Text(b)) => compared(holds, a.cmp(b)),
            (Self::Add, Int(a), Int(b)) => a.checked_add(b).map(Int),
            (Self::Subtract, Int(a), Int(b)) => a.checked_sub(b).map(Int),
            (Self::Multiply, Int(a), Int(b)) => a.checked_mul(b).map(Int),
            (Self::Divide, Int(a), Int(b)) => a.checked_div(b).map(Int),
            (Self::Remainder, Int(a), Int(b)) => a.checked_rem(b).map(Int),
            _ => None,
        }
    }
}

impl Sandbox {
    /// The operands of a script's outermost `&&`, with None for each that needs Rhai.
    pub(super) fn native_conjuncts(&self, ast: &AST, variables: &[Variable]) -> Vec<Option<Expression>> {
        match ast.statements() {
            [Stmt::Expr(expr)] if let Expr::And(operands, _) = &**expr => {
                operands.iter().map(|operand| self.native(operand, variables)).collect()
            }
            _ => vec![self.native_whole(ast, variables)],
        }
    }

    pub(super) fn native_whole(&self, ast: &AST, variables: &[Variable]) -> Option<Expression> {
        match ast.statements() {
            [Stmt::Expr(expr)] => self.native(expr, variables),
            [Stmt::FnCall(call, _)] => self.native_call(call, variables),
            _ => None,
        }
    }

    fn native(&self, expr: &Expr, variables: &[Variable]) -> Option<Expression> {
        Some(match expr {
            Expr::BoolConstant(value, _) => Expression::Constant(Value::Bool(*value)),
            Expr::IntegerConstant(value, _) => Expression::Constant(Value::Int(*value)),
            Expr::StringConstant(value, _) => Expression::Constant(Value::Text(value.clone())),
            Expr::And(operands, _) | Expr::Or(operands, _) => Expression::Chain {
                while_they_are: matches!(expr, Expr::And(..)),
                operands: operands.iter().map(|operand| self.native(operand, variables)).collect::<Option<_>>()?,
            },
            Expr::FnCall(call, _) => self.native_call(call, variables)?,
            Expr::Variable(name, ..) => {
                match variables.iter().find(|variable| variable.name == name.1.as_str())?.binding {
                    Binding::Param(variable) => Expression::Read(Read::Variable(variable)),
                    _ => return None,
                }
            }
            Expr::Dot(parts, flags, _) if !flags.contains(ASTFlags::NEGATED) => match (&parts.lhs, &parts.rhs) {
                (Expr::Variable(owner, ..), Expr::Property(property, _)) => {
                    self.native_property(&owner.1, &property.2, variables)?
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn native_property(&self, owner: &str, property: &str, variables: &[Variable]) -> Option<Expression> {
        let among = |names: &[String]| names.iter().position(|name| name == property);
        match host::GLOBALS.iter().position(|&global| global == owner) {
            Some(0) => among(&self.vocabulary.params).map(Expression::Param),
            Some(_) => among(&self.vocabulary.variables).map(|index| Expression::Read(Read::Variable(index))),
            None => {
                let (slot, ty) = variables.iter().find(|variable| variable.name == owner)?.label()?;
                let attribute = self.metamodel[ty?].attribute(property).ok()?.id;
                let column = self.metamodel.column(ty?, attribute)?;
                let is_fixed = self
                    .metamodel
                    .subtypes(ty?)
                    .all(|subtype| self.metamodel.column(subtype, attribute) == Some(column));
                Some(if is_fixed {
                    Expression::Column(slot, attribute, column)
                } else {
                    Expression::Read(Read::Attribute(slot, attribute))
                })
            }
        }
    }

    fn native_call(&self, call: &FnCallExpr, variables: &[Variable]) -> Option<Expression> {
        let operand = |index: usize| self.native(&call.args[index], variables);
        let binary = |operator, left, right| Some(Expression::Binary(operator, Box::new([left, right])));
        match (call.name.as_str(), call.args.len()) {
            ("!", 1) => Some(Expression::Not(Box::new(operand(0)?))),
            ("-", 1) => binary(Operator::Subtract, Expression::Constant(Value::Int(0)), operand(0)?),
            (symbol, 2) => binary(Operator::named(symbol)?, operand(0)?, operand(1)?),
            _ => None,
        }
    }
}
