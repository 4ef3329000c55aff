//! The `net` route against the `pi` route, on other people's models.

use rayon::prelude::*;
use regraft::pipeline::{CheckOptions, Library, Via, check};

use crate::shared::{MAX_STATES, ibm_models, shared};

#[test]
#[ignore = "needs ../shared"]
fn both_routes_find_the_same_in_the_corpus_and_the_ibm_models() {
    let (library, ibm) = (Library::new(&[]).unwrap(), ibm_models());
    let files = [ibm.path().to_owned(), shared("corpus/activity")].into_iter().flat_map(walkdir::WalkDir::new);
    let models: Vec<_> = files.flat_map(|file| library.read(file.unwrap().path())).flatten().collect();
    let compared = models.into_par_iter().filter(|model| {
        let [pi, net] = [Via::Pi, Via::Net].map(|via| {
            let options = CheckOptions { via: Some(via), max_states: MAX_STATES, ..CheckOptions::default() };
            let checked = check(&library, model.clone(), &options).unwrap();
            let unreachable = checked.findings.iter().filter(|finding| finding.kind.to_string() == "unreachable");
            checked.undecided.is_empty().then(|| {
                (
                    checked.summary(),
                    unreachable.flat_map(|finding| &finding.nodes).map(|node| node.id.clone()).collect::<Vec<_>>(),
                )
            })
        });
        // At a limit, the routes may have got differently far.
        pi.zip(net).inspect(|(pi, net)| assert_eq!(pi, net, "{:?}", model.span)).is_some()
    });
    assert!(compared.count() > 1_070);
}
