//! The language of guards and assignments.

use regraft::data::{Declaration, Expression, Update, Valuation, Variable};

fn variables() -> Vec<Variable> {
    let declared = ["paid: bool", "n: -2..5", "light: {red, green}", "door: {open, red}"];
    declared.map(|text| Declaration::parse(text).unwrap().variable).into()
}

/// `paid`, `n == 3`, and both of the others are `red`.
const VALUES: [usize; 4] = [1, 5, 0, 1];

#[test]
fn operators_bind_and_compute_as_usual() {
    let evaluate = |text| Expression::parse(text, &variables()).unwrap().evaluate(|variable| VALUES[variable]);
    let holding =
        ["1 + n * 2 == 7", "n - 2 - 1 = 0", "-n / 2 == -1", "-n % 2 == -1", "paid or paid and false", "NOT n > 3"];
    let more = ["light == door", "light is not Light::green", "[self.paid]", "door <> 'open'", "paid || 1 / 0 > 0"];
    holding.into_iter().chain(more).for_each(|text| assert_eq!(evaluate(text), Some(true), "{text}"));
    for text in ["!paid && false == false", "n >= 4", "n < 3", "n <= 2", "light != red"] {
        assert_eq!(evaluate(text), Some(false), "{text}");
    }
    assert_eq!(["1 / (n - 3) > 0", "n * 9223372036854775807 > 0"].map(evaluate), [None; 2]);
}

#[test]
fn other_texts_are_no_expressions() {
    let (nested, long) = (format!("{}paid", "(".repeat(9_000)), format!("paid{}", " & paid".repeat(9_000)));
    for text in
        ["n", "n && paid", "light == open", "light < green", "order.paid", "notpaid", "paid in full", &nested, &long]
    {
        assert!(Expression::parse(text, &variables()).is_err(), "{text}");
    }
}

#[test]
fn assignments_run_in_turn_and_do_not_wrap() {
    let before: Valuation = VALUES.into_iter().enumerate().collect();
    let results = |text| -> Vec<Result<Vec<usize>, usize>> {
        let results = Update::parse(text, &variables()).unwrap().results(&before);
        results.into_iter().map(|after| after.map(|values| values.into_values().collect())).collect()
    };
    assert_eq!(results("n -= 2; paid = n > 1"), [Ok(vec![0, 3, 0, 1])]);
    assert_eq!(results("light := any\ndoor := light"), [Ok(vec![1, 5, 0, 1]), Err(3)]);
    assert_eq!(results("n := n * 2; n := 0"), [Err(1)]);
    assert!(Update::parse("paid := 1", &variables()).is_err());
}
