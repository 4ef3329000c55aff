//! A graph-grammar engine, and a model checker built out of it.
//!
//! ```text
//! file ─formats─▶ graph ─rewrite: ad2pi─▶ MWB text ─pi─▶ net ─search─▶ findings
//!                   └──────────── rewrite: explain, colour ◀──────────────┘
//!                                          └─draw─▶ SVG
//! ```
//!
//! What a diagram means is in the rule sets under `rules/`. The whole path:
//!
//! ```
//! use regraft::draw::{Picture, svg};
//! use regraft::pipeline::{CheckOptions, Library, Verdict, check};
//!
//! let library = Library::new(&[])?;
//! let model = library.read("examples/order/order-stuck.uml".as_ref())?.remove(0);
//! let checked = check(&library, model, &CheckOptions { mark: true, ..CheckOptions::default() })?;
//! assert_eq!(checked.verdict, Verdict::Fault);
//! assert_eq!(checked.findings[0].nodes[0].name, "delliverorder");
//!
//! let graph = checked.marked.as_ref().unwrap();
//! assert!(svg(&[Picture { title: &checked.name, caption: &[], graph }]).contains("stuck"));
//! # Ok::<(), regraft::diagnostic::Diagnostic>(())
//! ```
//!
//! The engine alone:
//!
//! ```
//! use regraft::pipeline::Library;
//! use regraft::rewrite::RunOptions;
//!
//! let mut library = Library::new(&[])?;
//! let rules = library.open("examples/sierpinski".as_ref())?;
//! let options = RunOptions { params: vec![("generations".into(), "2".into())], ..RunOptions::default() };
//! let outcome = library.grammar(&rules)?.run(library.start_graph(&rules)?, &options)?;
//! assert_eq!((outcome.graph.node_count(), outcome.graph.edge_count()), (15, 27));
//! # Ok::<(), regraft::diagnostic::Diagnostic>(())
//! ```

pub mod checkers;
pub mod data;
pub mod diagnostic;
pub mod draw;
pub mod experiment;
pub mod formats;
pub mod graph;
pub mod logic;
pub mod net;
mod notation;
pub mod pi;
pub mod pipeline;
pub mod report;
pub mod rewrite;
pub mod search;
mod xml_text;

/// For a host that gives scripts functions of its own.
pub use rhai;
