//! Variables and attributes of an activity, and what its actions write.

use rustc_hash::FxHashSet;

use super::reader::Reader;
use super::roles::Role;
use super::values;
use crate::data::Variable;
use crate::diagnostic::Result;
use crate::formats::activity::Link;
use crate::formats::xml::Xml;

impl<'a> Reader<'a, '_> {
    /// After the nodes. One that no guard and no action names is only structure.
    pub fn add_variables(&mut self, elements: &[Xml<'a>]) -> Result<()> {
        let variables = elements.iter().filter(|&&it| self.places.of(it).role == Role::Variable);
        let variables: Vec<_> = variables.map(|&it| (it, self.places.of(it).activity, self.values_of(it))).collect();
        // A guard over an untracked variable must not be taken for one over its namesake.
        let untracked = variables.iter().filter(|(.., values)| values.is_none());
        let untracked: FxHashSet<_> = untracked.map(|(variable, activity, _)| (variable.name(), *activity)).collect();
        for (variable, activity, values) in variables {
            let (name, Some(activity)) = (variable.name(), activity) else { continue };
            let [by_guard, by_node] = self.mentions(variable);
            match values.filter(|_| !untracked.contains(&(name, Some(activity)))) {
                Some(values) if by_guard || by_node => self.add_variable(variable, activity, &values)?,
                None if by_guard => {
                    let message =
                        format!("the value of `{name}` is not tracked: a guard that reads it may always hold");
                    self.ignore(variable, message);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_variable(&mut self, variable: Xml<'a>, activity: usize, values: &str) -> Result<()> {
        let written = values::of(self.document, variable, "defaultValue");
        let mut initial = if written.is_empty() { variable.property("default").unwrap_or("") } else { written };
        if let Some(error) =
            Variable::new(variable.name(), values)?.value(initial).err().filter(|_| !initial.is_empty())
        {
            self.ignore(variable, format!("{}, so it may start with any", error.message()));
            initial = "";
        }
        let graph = &mut self.bodies[activity].activity;
        let node = graph.add_variable(variable.name(), values, initial, variable.origin())?;
        let owner = self.nodes[variable.parent().index].filter(|it| it.activity == activity && it.kind.has_contents());
        owner.map_or(Ok(()), |owner| graph.link(node, Link::In, owner.id))
    }

    /// In the words of the guard language. None unless it holds one of a few values.
    fn values_of(&self, variable: Xml<'a>) -> Option<String> {
        let reference = variable.reference("type")?;
        let ty = self.document.find(reference);
        let type_name = ty.map_or_else(|| reference.rsplit(['#', '/']).next().unwrap_or(""), Xml::name);
        let literals = ty.into_iter().flat_map(Xml::children).filter(|child| child.tag() == "ownedLiteral");
        let literals: Vec<&str> = literals.map(Xml::name).collect();
        let [lower, upper] = ["lowerValue", "upperValue"].map(|bound| values::of(self.document, variable, bound));
        let is_single = ["", "0", "1"].contains(&upper);
        let values = match type_name.to_lowercase().as_str() {
            // To UML these bounds count the values. A guard that compares the variable with a number means a range.
            "integer" | "int" | "eint" if !is_single => {
                format!("{}..{upper}", if lower.is_empty() { "0" } else { lower })
            }
            _ if !is_single => return None,
            "eboolean" => "bool".to_owned(),
            _ if !literals.is_empty() => format!("{{{}}}", literals.join(", ")),
            _ => type_name.to_owned(),
        };
        Variable::new(variable.name(), &values).is_ok().then_some(values)
    }

    /// Whether a guard in its scope names it, and whether a node's name or code does.
    fn mentions(&mut self, variable: Xml<'a>) -> [bool; 2] {
        let scope = variable.parent();
        let words = |text: &'a str| text.split(|c: char| !c.is_alphanumeric() && c != '_');
        if !self.scope_words.contains_key(&scope.index) {
            let guards = scope.subtree().flat_map(|element| words(values::guard(self.document, element)));
            let nodes = scope.subtree().filter(|&element| self.places.of(element).role == Role::Node);
            let texts =
                nodes.flat_map(|node| [node.name(), self.code(node), self.written_by(node).map_or("", Xml::name)]);
            self.scope_words.insert(scope.index, [guards.collect(), texts.flat_map(words).collect()]);
        }
        self.scope_words[&scope.index]
            .each_ref()
            .map(|words| !variable.name().is_empty() && words.contains(variable.name()))
    }

    /// What an action does to variables, as a text that may be in any language.
    pub fn effect(&self, action: Xml<'a>) -> String {
        let Some(variable) = self.written_by(action) else { return self.code(action).trim().to_owned() };
        let adds = action.uml_type().is_some_and(|ty| ty.starts_with("Add"));
        let pin = action.child("value").filter(|pin| adds && pin.uml_type() == Some("ValuePin"));
        let value = pin.map(|pin| values::of(self.document, pin, "value")).filter(|value| !value.is_empty());
        format!("{} := {}", variable.name(), value.unwrap_or("any"))
    }

    /// The body of an opaque action, or of the opaque behaviour that an action calls.
    fn code(&self, action: Xml<'a>) -> &'a str {
        let holders = [action].into_iter().chain(self.targets(action, "behavior"));
        holders.filter_map(|holder| holder.property("body")).next().unwrap_or("")
    }

    fn written_by(&self, action: Xml<'a>) -> Option<Xml<'a>> {
        action.uml_type().filter(|ty| ["Add", "Remove", "Clear"].iter().any(|verb| ty.starts_with(verb)))?;
        let mut targets = ["variable", "structuralFeature"].into_iter().flat_map(|it| self.targets(action, it));
        targets.find(|&target| self.places.of(target).role == Role::Variable)
    }
}
