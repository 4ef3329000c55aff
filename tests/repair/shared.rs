//! Other people's models, which are kept beside the repository.

use std::path::Path;

use regraft::formats::Draft;
use regraft::pipeline::{CheckOptions, Library, Verdict, check, repair};

#[test]
#[ignore = "needs ../shared"]
fn every_deadlock_of_the_corpus_answers_is_repaired() {
    let (library, options) = (Library::new(&[]).unwrap(), CheckOptions::default());
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus");
    let answers = std::fs::read_to_string(corpus.join("ANSWERS.tsv")).unwrap();
    let rows = answers.lines().map(|line| line.split('\t').collect::<Vec<_>>()).filter(|row| row[4] == "yes");
    let verdicts = rows.map(|row| {
        let mut draft = Draft::open(&corpus.join(row[0])).unwrap();
        let models = library.parse(&draft.name, &draft.bytes).unwrap();
        let index = models.iter().position(|model| model.id == row[1]).unwrap();
        let result = repair(&library, &mut draft, index, &models[index], &options).unwrap();
        let after = check(&library, library.parse(&draft.name, &draft.bytes).unwrap().remove(index), &options).unwrap();
        let rules: Vec<_> = result.repairs.iter().map(|repair| repair.rule.as_str()).collect();
        println!("{} {}: {}: {}", row[0], row[2], rules.join(", "), after.summary());
        after.verdict
    });
    assert_eq!(verdicts.collect::<Vec<_>>(), [Verdict::Ok; 13]);
}
