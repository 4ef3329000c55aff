//! Steps through a grammar, takes a step back, and explores the rest: `cargo run --example stepping`.

use regraft::diagnostic::Result;
use regraft::pipeline::Library;
use regraft::rewrite::{Run, RunOptions};

fn main() -> Result<()> {
    let mut library = Library::new(&[])?;
    let rules = library.open("examples/philosophers".as_ref())?;
    let grammar = library.grammar(&rules)?;
    let mut run = Run::start(&grammar, library.start_graph(&rules)?, &RunOptions::default())?;

    let start = run.checkpoint();
    for _ in 0..3 {
        let choices = run.choices()?;
        let Some(last) = choices.last() else { break };
        println!("{} choices; applying {}", choices.len(), last.describe(run.graph()));
        run.apply(last)?;
    }
    assert_eq!(run.graph().edge_count(), 10, "one philosopher holds two forks");
    run.rollback(&start);
    assert_eq!(run.graph().edge_count(), 8);

    let explored = run.explore(1_000, &|_| {})?;
    println!("{} states; stuck after {} steps", explored.states, explored.stuck[0].path.len());
    assert_eq!((explored.states, explored.deadlocks), (86, 1));
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
