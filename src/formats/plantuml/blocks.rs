//! What each statement means. Open blocks are on a stack of our own, so nesting has no limit.

use super::flow::{Arrow, Flow};
use super::jumps::Jumps;
use super::preprocessor::Expanded;
use super::syntax::{Rule, Statement};
use super::{timing, variables};
use crate::diagnostic::{Result, Span};
use crate::formats::Model;
use crate::formats::activity::{Activity, NodeKind};
use crate::graph::NodeId;

#[derive(Clone, Copy, PartialEq, Eq)]
enum BlockKind {
    If,
    Switch,
    Fork,
    While,
    Repeat,
}

impl BlockKind {
    /// The words that open and close it.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::If => ("if", "endif"),
            Self::Switch => ("switch", "endswitch"),
            Self::Fork => ("fork` or `split", "end fork` or `end split"),
            Self::While => ("while", "endwhile"),
            Self::Repeat => ("repeat", "repeat while"),
        }
    }
}

struct Block {
    kind: BlockKind,
    opening: Span,
    /// Leaves the decision or fork from which the next branch starts. None after an `else`.
    branching: Option<Arrow>,
    /// The ends of the branches so far.
    arrived: Vec<Arrow>,
}

struct Loop {
    head: NodeId,
    backward: Vec<NodeId>,
    breaks: Vec<Arrow>,
}

pub(super) struct Builder<'a> {
    flow: Flow<'a>,
    blocks: Vec<Block>,
    /// Apart from `blocks`, so that a `break` finds its loop without a search.
    loops: Vec<Loop>,
    jumps: Jumps,
    awaits_case: bool,
}

impl<'a> Builder<'a> {
    pub fn new(activity: Activity<'a>) -> Self {
        Self {
            flow: Flow::new(activity),
            blocks: Vec::new(),
            loops: Vec::new(),
            jumps: Jumps::default(),
            awaits_case: false,
        }
    }

    pub fn add(&mut self, statement: &Statement<'_>) -> Result<()> {
        let rule = statement.rule();
        self.flow.ids.move_to(&statement.span);
        if let Some(line) = statement.swallowed_line() {
            self.flow.ignore(format!("`{line}` is read as part of this label: is a `;` missing before it?"));
        }
        if self.awaits_case && !matches!(rule, Rule::case | Rule::decoration | Rule::swimlane) {
            return Err(statement.span.error("a `switch` must be followed by a `case`"));
        }
        match rule {
            Rule::start => self.flow.start()?,
            Rule::action => self.add_action(statement)?,
            Rule::arrow => self.flow.label(statement.text(Rule::arrow_label)),
            Rule::stop => {
                self.flow.step(NodeKind::ActivityFinal, "")?;
                self.flow.arrow = None;
            }
            Rule::flow_end if statement.has(Rule::drawn_end) => self.flow.end()?,
            Rule::flow_end => self.jumps.end(&mut self.flow)?,
            Rule::connector => self.jumps.add_connector(&mut self.flow, statement.text(Rule::letter))?,
            Rule::landing => self.jumps.add_label(&mut self.flow, statement.text(Rule::jump_name))?,
            Rule::goto => self.jumps.add_goto(&mut self.flow, statement.text(Rule::jump_name))?,
            Rule::swimlane | Rule::open_group | Rule::close_group => {
                self.flow.groups.read(statement, &mut self.flow.ids)
            }

            Rule::if_ => self.open_choice(BlockKind::If, statement)?,
            Rule::else_if | Rule::else_ => self.add_else(statement)?,
            Rule::end_if => {
                let mut block = self.close(BlockKind::If, statement)?;
                block.arrived.extend(block.branching.map(|decision| decision.branch(false, String::new())));
                self.flow.merge(block.arrived)?;
            }

            Rule::switch => {
                self.open_choice(BlockKind::Switch, statement)?;
                (self.flow.arrow, self.awaits_case) = (None, true);
            }
            Rule::case => {
                let block = self.close(BlockKind::Switch, statement)?;
                self.flow.arrow = block.branching.as_ref().map(|decision| decision.outcome(statement.text(Rule::yes)));
                self.blocks.push(block);
                self.awaits_case = false;
            }
            Rule::end_switch => {
                let block = self.close(BlockKind::Switch, statement)?;
                self.flow.merge(block.arrived)?;
            }

            Rule::while_ => {
                self.open_loop()?;
                self.open_choice(BlockKind::While, statement)?;
            }
            Rule::end_while => {
                let mut block = self.close(BlockKind::While, statement)?;
                self.close_loop(block.arrived.pop(), block.branching, statement)?;
            }
            Rule::repeat => {
                self.open_loop()?;
                self.open(BlockKind::Repeat, None, statement);
                if statement.has(Rule::action) {
                    self.add_action(statement)?;
                }
            }
            Rule::repeat_while => {
                self.flow.arrow = self.close(BlockKind::Repeat, statement)?.arrived.pop();
                let decision = self.decide(statement)?;
                let again = self.flow.arrow.take();
                self.close_loop(again, Some(decision), statement)?;
            }
            Rule::backward => {
                let action = self
                    .flow
                    .add_node(statement.action_kind(), &statement.first_text(&[Rule::label, Rule::short_label]))?;
                self.innermost_loop("backward", statement)?.backward.push(action);
            }
            Rule::break_ => {
                let arrow = self.flow.arrow.take();
                self.innermost_loop("break", statement)?.breaks.extend(arrow);
            }

            Rule::fork => {
                let fork = self.flow.step(NodeKind::Fork, "")?;
                self.open(BlockKind::Fork, Some(fork), statement);
            }
            Rule::fork_again => {
                let block = self.close(BlockKind::Fork, statement)?;
                self.flow.arrow.clone_from(&block.branching);
                self.blocks.push(block);
            }
            Rule::end_fork => self.join(statement)?,
            Rule::end_merge => {
                let block = self.close(BlockKind::Fork, statement)?;
                self.flow.merge(block.arrived)?;
            }

            _ => statement.apply_to_diagram(&mut self.flow.activity)?,
        }
        Ok(())
    }

    /// The end of the text is a flow final.
    pub fn finish(mut self, closing: &Span, body: &Expanded) -> Result<Model> {
        if let Some(block) = self.blocks.last() {
            let (opener, closer) = block.kind.words();
            return Err(block
                .opening
                .error(format!("this `{opener}` is never closed"))
                .hint(format!("add `{closer}`")));
        }
        self.flow.ids.move_to(closing);
        self.jumps.end(&mut self.flow)?;
        self.jumps.finish(&mut self.flow)?;
        self.flow.groups.finish(&mut self.flow.activity, |node| [node])?;
        timing::declare(&mut self.flow.activity, body)?;
        let declared = variables::declare(&mut self.flow.activity, body)?;
        variables::answer_tests(&mut self.flow.activity, &self.flow.branches, &declared)?;
        Ok(self.flow.activity.model)
    }

    fn add_action(&mut self, statement: &Statement<'_>) -> Result<()> {
        self.flow.step(statement.action_kind(), &statement.text(Rule::label)).map(drop)
    }

    fn open(&mut self, kind: BlockKind, branching: Option<Arrow>, statement: &Statement<'_>) {
        self.blocks.push(Block { kind, opening: statement.span.clone(), branching, arrived: Vec::new() });
    }

    /// Ends the current branch and takes its block off the stack. A further branch puts it back.
    fn close(&mut self, kind: BlockKind, statement: &Statement<'_>) -> Result<Block> {
        match self.blocks.pop() {
            Some(mut block) if block.kind == kind => {
                block.arrived.extend(self.flow.arrow.take());
                Ok(block)
            }
            Some(block) => {
                let ((opener, closer), line) = (block.kind.words(), block.opening.line());
                let error = statement.span.error(format!("the `{opener}` of line {line} is still open here"));
                Err(error.hint(format!("close it with `{closer}`")))
            }
            None => Err(statement.span.error(format!("there is no open `{}` for this", kind.words().0))),
        }
    }

    /// Adds a decision and goes on along its first outcome.
    fn decide(&mut self, statement: &Statement<'_>) -> Result<Arrow> {
        let decision = self.flow.step(NodeKind::Decision, &statement.text(Rule::test))?;
        self.flow.arrow = Some(decision.branch(true, statement.text(Rule::yes)));
        Ok(decision)
    }

    fn open_choice(&mut self, kind: BlockKind, statement: &Statement<'_>) -> Result<()> {
        let decision = self.decide(statement)?;
        self.open(kind, Some(decision), statement);
        Ok(())
    }

    fn add_else(&mut self, statement: &Statement<'_>) -> Result<()> {
        let mut block = self.close(BlockKind::If, statement)?;
        let Some(decision) = block.branching.take() else {
            let message = format!("the `if` of line {} already has its `else`", block.opening.line());
            return Err(statement.span.error(message).hint("put further branches before it, each with `elseif`"));
        };
        self.flow.arrow = Some(decision.branch(false, statement.text(Rule::no)));
        if statement.rule() == Rule::else_if {
            block.branching = Some(self.decide(statement)?);
        }
        self.blocks.push(block);
        Ok(())
    }

    fn open_loop(&mut self) -> Result<()> {
        let head = self.flow.step(NodeKind::Merge, "")?.from;
        self.loops.push(Loop { head, backward: Vec::new(), breaks: Vec::new() });
        Ok(())
    }

    fn innermost_loop(&mut self, word: &str, statement: &Statement<'_>) -> Result<&mut Loop> {
        self.loops
            .last_mut()
            .ok_or_else(|| statement.span.error(format!("`{word}` is outside any `repeat` or `while`")))
    }

    fn close_loop(&mut self, again: Option<Arrow>, decision: Option<Arrow>, statement: &Statement<'_>) -> Result<()> {
        let Some(Loop { head, backward, mut breaks }) = self.loops.pop() else { return Ok(()) };
        self.flow.arrow = again;
        self.flow.loop_back(&backward, head)?;
        breaks.extend(decision.map(|decision| decision.branch(false, statement.text(Rule::no))));
        self.flow.merge(breaks)
    }

    /// A join leaves out the branches that cannot reach it, or it would wait for them for ever.
    fn join(&mut self, statement: &Statement<'_>) -> Result<()> {
        let mut branches = self.close(BlockKind::Fork, statement)?.arrived;
        if branches.iter().any(|branch| branch.reachable) {
            branches.retain(|branch| branch.reachable);
        }
        if branches.is_empty() {
            return Ok(());
        }
        let kind = self.flow.activity.join_kind(&statement.text(Rule::join_spec), || self.flow.ids.line());
        self.flow.gather(&branches, kind, "").map(drop)
    }
}
