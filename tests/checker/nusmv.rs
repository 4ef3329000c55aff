//! NuSMV as a second checker.

use regraft::pipeline::{Library, Via};

use crate::external::{agree, examples, random};
use crate::seeds;

#[test]
#[ignore = "needs NuSMV"]
fn it_agrees_on_the_examples_and_on_random_diagrams() {
    let library = Library::new(&[]).unwrap();
    let mut cases = examples(&library);
    cases.extend(seeds(100).map(|seed| random(&library, seed)));
    let counts = agree(Via::Nusmv, &library, cases, &[]);
    println!("{counts:?}");
}
