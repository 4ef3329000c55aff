//! The forms that MWB's files take, and the limits on them.

use regraft::diagnostic::Severity;
use regraft::pi::{Reply, Settings};
use regraft::search::Limit;

use crate::{answers, reply, reply_with, size, verdict};

#[test]
fn these_are_other_ways_to_write_one_agent() {
    let forms = [
        "agent P(a,b) = a(x,y).(^n)'b<n,x>.P(a,b)",
        "agent P = (\\a,b)a.(\\x)(\\y)'b.(^n)[n,x]P<a,b>",
        "agent P(a) = (\\b)a(x).(\\y)(^n)'b<n>.[x](P(a))<b>",
        "agent P(a,b) = a.F(a,b)\nagent F(a,b,x,y) = 'b.C(a,b,x)\nagent C(a,b,x) = (^n)[n][x]P(a,b)",
        "agent P(a,b) = a.((\\x)'b.((^n)[n]0 | [x]P(a,b)) | (\\y)0)",
        "agent p(a,b) =\n  a(x,y).\n  (^n)'b<n,x>.p(a,b)\nagent P = p",
        "agent P(a, (* in *) \\\r\n b (* out ( *)) \\\r\n = a(x,y).(^n)' b <n,x> . P (a,b)\r\n",
        "agent P(check,agent) = check(step,~v).(^not')'agent<not',step>.P(check,agent)\n  + 0\n",
        "agent P = 0\nclear P\nagent P(a,b) = a.0\nset remember off\nagent P(a,b) = a(x,y).(^n)'b<n,x>.P(a,b)",
    ];
    for form in forms {
        assert!(verdict(&format!("agent Q(a,b) = a(x,y).(^n)'b<n,x>.Q(a,b)\n{form}\neq P Q")), "{form}");
        assert!(!verdict(&format!("agent Q(a,b) = a(x,y).(^n)'b<n,y>.Q(a,b)\n{form}\neq P(a,b) Q(a,b)")), "{form}");
    }
}

#[test]
fn a_command_can_ask_about_an_abstraction_or_a_concretion() {
    let cases = [
        ("agent C(a) = (^n)[n]'a.C(a)\neq C(a) (^m)[m](^k)'a<k>.'a.C(a)", true),
        ("eq (^n)[n,n]0 (^n,m)[n,m]0", false),
        ("eq [a]0 [b]0", false),
        ("eq (\\x)0 0", false),
        ("eqd (a) (\\x)[x=a]t.0 (\\x)0", false),
        ("prove (\\x,y)[x=y]t.0 Pi u.exists v.<t>TT", true),
        ("prove (\\x,y)[x=y]t.0 exists u.Pi v.<t>TT", false),
        ("prove (^n)[a,n,n]n.0 Sigma x.Bsigma y.Sigma z.(x=a & y=z & <y>TT)", true),
        ("prove (^n)[n]0 Sigma x.TT", false),
    ];
    cases.into_iter().for_each(|(script, expected)| assert_eq!(verdict(script), expected, "{script}"));
}

#[test]
fn a_formula_tells_abstractions_and_concretions_apart_too() {
    for (one, other) in [("(\\x,y)x.0", "(\\x,y)y.0"), ("(^n)[a,n,n]n.0", "(^m)[a,m,m]a.0"), ("a(x).0", "a(x,y).0")] {
        let Reply::Equivalence(found) = reply(&format!("weq {one} {other}")) else { panic!() };
        let difference = found.difference.unwrap();
        let holds =
            [one, other].map(|agent| verdict(&format!("prove {agent} ({})", difference.formula.as_ref().unwrap())));
        assert_eq!(holds, ["first", "second"].map(|side| difference.true_of == Some(side)), "{difference:?}");
    }
}

#[test]
fn formulas_are_read_as_in_mwb() {
    let cases = [
        ("check 0 TT | TT & FF", false),
        ("check 0 <t>FF | TT", true),
        ("check a.0 <b>b=a", true),
        ("prove a.0 <b>TT", false),
        ("agent P = t.P\nprove P <t>TT", true),
        ("prove (a.0 | b.0) <a>TT", true),
        ("agent P(a) = a.0\nprove P <a> <a>TT", true),
        ("agent P = t.P\nprove P nu X.<t>X & not mu X.<t>X", true),
        ("agent P(a) = t.P(a) + a.P(a)\nprove P(a) nu X.mu Y.([a]X & [t]Y)", false),
        ("agent P(a) = t.a.P(a)\nprove P(a) max X.min Y.([a]X & [t]Y)", true),
        ("prove t.a.t.b.0 <<a>><b>TT & [[b]]FF", true),
    ];
    cases.into_iter().for_each(|(script, expected)| assert_eq!(verdict(script), expected, "{script}"));
}

const GROWS: &str = "agent G(a,b) = a.(G(a,b) | 'b.0)\nagent H(a,b) = a.(H(a,b) | 'b.t.0)\n";

#[test]
fn infinitely_many_states_give_unknown() {
    let settings = Settings { max_states: 2000, ..Settings::default() };
    let questions = [
        "size G(a,b)",
        "deadlocks G(a,b)",
        "traces G(a,b)",
        "weq G(a,b) (^c)(H(a,b) | c.0 + G(c,c))",
        "prove G(a,b) nu X.(<a>TT & [a]X)",
    ];
    for question in questions {
        let found = reply_with(&format!("{GROWS}{question}"), settings);
        assert!(matches!(found, Reply::Unknown { limit: Limit::Growth | Limit::States }), "{question}: {found:?}");
    }
}

#[test]
fn what_lies_near_the_start_is_found_among_infinitely_many_states() {
    assert!(!verdict(&format!("{GROWS}eq G(a,b) H(a,b)")));
    assert!(verdict(&format!("{GROWS}prove G(a,b) mu X.(<'b><'b><'b>TT | <a>X)")));
    // The game needs more than its first turn for this, and the whole systems never end.
    let late = |last: &str| format!("(d.e.f.0 | g.h.i.0 | G(a,b) | {}{last})", "c.".repeat(12));
    assert!(!verdict(&format!("{GROWS}eqd (a,b,c,d,e,f,g,h,i) {} {}", late("0"), late("c.0"))));
    let Reply::Deadlocks(found) = reply(&format!("{GROWS}deadlocks G(a,b) + t.t.0")) else { panic!() };
    assert_eq!((found.deadlocks[0].trace.len(), found.complete), (2, false));
}

#[test]
fn long_agents_cost_no_stack() {
    let chain = "a(x).'a<x>.".repeat(20_000);
    assert_eq!(size(&format!("size {chain}0")), 40_001);
    assert!(!verdict(&format!("eq {chain}0 {chain}t.0")));
    assert!(
        matches!(reply(&format!("transitions {chain}0")), Reply::Commitments { commitments } if commitments[0].len() > 200_000)
    );
    let calls: String = (0..20_000).map(|at| format!("agent A{at}(a) = a.A{}(a)\n", at + 1)).collect();
    assert!(verdict(&format!("{calls}agent A20000(a) = 0\nprove A0(a) mu X.[a]X & {}TT", "<a>".repeat(50))));
}

#[test]
fn a_difference_too_deep_for_a_play_is_told_as_a_sequence() {
    let (cell, both) =
        ("agent C(a) = t.a.C(a) + t.t.C(a) + t.0", format!("C(c) | C(d) | C(e) | {}", "a(x).'b<x>.".repeat(40)));
    let run = ["a(_).'b<_>"; 40].join(".");
    for verb in ["eqd", "weqd"] {
        let Reply::Equivalence(found) = reply(&format!("{cell}\n{verb} (a,b,c,d,e) ({both}0) ({both}'b<a>.0)")) else {
            panic!()
        };
        assert_eq!(
            found.difference.unwrap().reason,
            format!("after {run}, the second can do 'b<a>, and the first cannot")
        );
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let doubling: String = (0..40).map(|at| format!("agent A{at} = A{0} | A{0}\n", at + 1)).collect();
    let nested: String = (0..2000).map(|at| format!("agent A{at} = t.0 + A{}\n", at + 1)).collect();
    let cases = [
        (format!("{doubling}agent A40 = t.0\nsize A0"), Severity::Limit, "unfolds into more than"),
        (format!("{nested}agent A2000 = 0\nsize A0"), Severity::Limit, "nest more than 1000 deep"),
        (format!("size {}0{}", "(".repeat(101), ")".repeat(101)), Severity::Error, "brackets nest more than 100"),
    ];
    for (script, severity, message) in cases {
        let error = answers(&script, Settings::default()).remove(0).unwrap_err();
        assert!(error.severity() == severity && error.message().contains(message), "{error}");
    }
}

#[test]
fn a_state_with_too_many_steps_is_given_up() {
    let parts: Vec<String> = (0..500).map(|at| format!("a{at}.0 | 'b{at}.0")).collect();
    for verb in ["size", "transitions", "traces", "step"] {
        assert!(matches!(reply(&format!("{verb} {}", parts.join(" | "))), Reply::Unknown { limit: Limit::Moves }));
    }
}

#[test]
fn no_damage_to_a_script_makes_a_panic() {
    let script = include_str!("../../examples/pi/buffer.mwb");
    let pieces: Vec<&str> =
        "( ) (* *) (\\x) [x] (^x) [x=o] <x> ' . | + \\ \n \" é 0 t Cell Bag(i) not mu sort wtransitions env"
            .split(' ')
            .collect();
    let mut errors = 0;
    for seed in crate::seeds(1500) {
        let (mut random, mut text) = (fastrand::Rng::with_seed(seed), script.to_owned());
        let at = random.usize(..text.len() - 8);
        text.replace_range(at..at + random.usize(..8) / 2, pieces[random.usize(..pieces.len())]);
        let found = answers(&text, Settings { max_states: 300, ..Settings::default() });
        errors += found
            .iter()
            .filter_map(|answer| answer.as_ref().err())
            .inspect(|error| assert!(error.span().is_some(), "{error}"))
            .count();
    }
    assert!(errors > 500);
}
