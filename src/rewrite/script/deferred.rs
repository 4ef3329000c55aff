//! Helper functions that are parsed one by one, when a script that may call them first runs.
//!
//! Only for files that are known to be sound, and in which each function begins a line with `fn`.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rhai::{AST, Engine};
use rustc_hash::FxHashMap;

use super::{errors, words};
use crate::diagnostic::Result;
use crate::notation::Code;

struct Function {
    file: Arc<Code>,
    range: Range<usize>,
    /// With the functions that it mentions.
    parsed: OnceLock<Result<(AST, Vec<usize>)>>,
}

#[derive(Default)]
pub(super) struct Deferred {
    functions: Vec<Function>,
    by_name: FxHashMap<String, Vec<usize>>,
}

impl Deferred {
    /// Returns the name of each function in the file, and its number of parameters.
    pub fn add(&mut self, file: &Arc<Code>) -> Vec<(String, usize)> {
        let text = &file.text;
        let after_breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let starts: Vec<_> =
            std::iter::once(0).chain(after_breaks).filter(|&at| text[at..].starts_with("fn ")).collect();
        let ends = starts.iter().skip(1).copied().chain([text.len()]);
        let add = |(&start, end)| {
            let head = text[start..end].split(')').next().unwrap_or_default();
            let mut head = words(head).skip(1);
            let name = head.next().unwrap_or_default().to_owned();
            self.by_name.entry(name.clone()).or_default().push(self.functions.len());
            self.functions.push(Function { file: Arc::clone(file), range: start..end, parsed: OnceLock::new() });
            (name, head.count())
        };
        starts.iter().zip(ends).map(add).collect()
    }

    /// Gives a script every helper that it may reach.
    pub fn link(&self, engine: &Engine, script: AST, text: &str) -> Result<AST> {
        let (mut reached, mut next) = (std::collections::BTreeMap::new(), self.mentioned_in(text));
        while let Some(index) = next.pop() {
            let (ast, mentioned) = self.parsed(engine, &self.functions[index])?;
            if reached.insert(index, ast).is_none() {
                next.extend(mentioned);
            }
        }
        // In order, since later functions override earlier ones.
        let mut linked = AST::empty();
        for ast in reached.into_values().cloned().chain([script]) {
            linked.combine(ast);
        }
        Ok(linked)
    }

    /// The file of a function that has run. A closure has no name before it is parsed.
    pub fn file_of(&self, name: &str) -> Option<&Arc<Code>> {
        let defines = |(ast, _): &(AST, _)| ast.iter_functions().any(|function| function.name == name);
        let found =
            self.functions.iter().rfind(|function| function.parsed.get().is_some_and(|it| it.iter().any(defines)));
        found.map(|function| &function.file)
    }

    fn mentioned_in(&self, text: &str) -> Vec<usize> {
        let lines = text.lines().filter(|line| !line.starts_with("//"));
        lines.flat_map(words).filter_map(|word| self.by_name.get(word)).flatten().copied().collect()
    }

    fn parsed<'a>(&self, engine: &Engine, function: &'a Function) -> Result<&'a (AST, Vec<usize>)> {
        let Function { file, range, parsed } = function;
        let parse = || {
            // Empty lines keep Rhai's positions true to the file.
            let (line, text) = (file.text[..range.start].matches('\n').count(), &file.text[range.clone()]);
            let ast = engine.compile_with_scope(&super::scope_of(super::host::GLOBALS), "\n".repeat(line) + text);
            Ok((ast.map_err(|error| errors::syntax(&error, file, std::iter::empty()))?, self.mentioned_in(text)))
        };
        parsed.get_or_init(parse).as_ref().map_err(Clone::clone)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::super::{Helpers, Loading, Sandbox, Vocabulary};
    use crate::diagnostic::Source;
    use crate::notation::Code;
    use crate::pipeline::Library;

    #[test]
    fn each_shipped_helper_parses_on_its_own() {
        let library = Library::new(&[]).unwrap();
        let metamodel = library.metamodel(&["activity"]).unwrap();
        let files = library.listing().into_iter().flat_map(|listed| Library::shipped_files(&listed.name).unwrap());
        for (name, text) in files.filter(|(name, _)| name.ends_with(".rhai")) {
            let helpers = Helpers { files: vec![Source::new(name, text.as_str())], ..Helpers::default() };
            let sandbox = Sandbox::new(&metamodel, Vocabulary::default(), &helpers, Loading::Trusted).unwrap();
            let whole = sandbox.parse(&Code::file(&helpers.files[0]), std::iter::empty()).unwrap();
            let linked = sandbox.deferred.link(&sandbox.engine, rhai::AST::empty(), &text).unwrap();
            let named = |ast: &rhai::AST| -> BTreeSet<_> {
                let functions = ast.iter_functions().filter(|function| !function.name.starts_with("anon$"));
                functions.map(|function| (function.name.to_owned(), function.params.len())).collect()
            };
            assert_eq!(named(&linked), named(&whole));
            assert_eq!(sandbox.helpers.keys().cloned().collect::<BTreeSet<_>>(), named(&whole));
        }
    }
}
