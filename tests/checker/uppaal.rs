//! The text for UPPAAL, and answers in the form that published logs of `verifyta` have. None of them is a recording.

use regraft::checkers::uppaal::read;
use regraft::checkers::{Answer, Trace};
use regraft::pipeline::CheckOptions;

use crate::automata::{LOOP, output, written, written_with};

const INVARIANT: &str = "<formula>A[] !Net.stuck</formula>";
const YES: &str = "Verifying formula 1 at /nta/queries/query[1]/formula\n\x1b[2K -- Formula is satisfied.\n";
const NO: &str = "Verifying formula 1 at /nta/queries/query[1]/formula\n\x1b[2K -- Formula is NOT satisfied.\r\n";
const TRACE: &str = "
State:
( Net.update Timer_x0.idle )

Transition:
  Net.update->Net.updated { 1, tau, due := 0 }

Transition:
  Net.ready->Net.t12_3_items { p0 >= 1, fire_x0!, 1 }
  Timer_x0.running->Timer_x0.running { x0 >= 2, fire_x0?, x0 := 0 }

Transition:
  Net.t12_3_items->Net.update { 1, tau, p0 := 0 }

Delay: 1.5

Transitions:
  Net.ready->Net.t3 { p1 >= 1, tau, 1 }
";

fn is_unknown(text: &str, said: &str, succeeded: bool) -> bool {
    matches!(read(text, &output(said, succeeded)), Answer::Unknown(_))
}

#[test]
fn a_claim_holds_only_if_every_query_is_satisfied() {
    let two = &INVARIANT.repeat(2);
    assert_eq!(read(two, &output(&YES.repeat(2), true)), Answer::Holds);
    assert_eq!(read(two, &output(&[YES, NO].concat(), true)), Answer::Fails(None));
    assert!(is_unknown(two, YES, true));
    assert!(is_unknown(INVARIANT, YES, false));
    assert!(is_unknown("", "", true));
    for doubt in ["MAY be", "MAY NOT be"] {
        assert!(is_unknown(INVARIANT, &YES.replace("is satisfied", &format!("{doubt} satisfied")), true));
    }
    let unlicensed = read(INVARIANT, &output("license key is not set\nPlease use --key\n", false));
    assert_eq!(unlicensed, Answer::Unknown("it says `license key is not set`".into()));
}

#[test]
fn a_trace_is_read_for_a_single_invariant() {
    let failed = &output(&[NO, TRACE].concat(), true);
    assert_eq!(read(INVARIANT, failed), Answer::Fails(Some(Trace { steps: vec![12, 3], cycle: Vec::new() })));
    assert_eq!(read(INVARIANT, &output(NO, true)), Answer::Fails(None));
    assert_eq!(read(&INVARIANT.repeat(2), failed), Answer::Fails(None));
    assert_eq!(read("<formula>A&lt;&gt; Net.done</formula>", failed), Answer::Fails(None));
}

#[test]
fn path_operators_do_not_nest() {
    let text = |requirement| written("uppaal", ":a;\n:b;", requirement);
    for nested in ["AG EF b", "AF AG b", "AG (a -> AG b)", "AF a | AF b"] {
        assert!(text(nested).unwrap_err().contains("does not nest"), "{nested}");
    }
    assert!(text("AX a").is_err());
    assert!(text("a leads to b").unwrap().contains(" --&gt; "));
    assert_eq!(text("EF a & AF b").unwrap().matches("<query>").count(), 3);
}

/// UPPAAL counts a run that stays in a location for ever.
#[test]
fn no_run_waits_for_ever_where_that_would_fail_a_query() {
    let ready = |lines, requirement| {
        let text = written("uppaal", lines, requirement).unwrap();
        text.split_once("<name>ready</name>").unwrap().1.split_once("</location>").unwrap().0.to_owned()
    };
    for requirement in ["AF b", "EG !b", "a leads to b"] {
        assert_eq!(ready(LOOP, requirement), r#"<label kind="invariant">z &lt;= 4</label>"#);
    }
    assert_eq!(ready(LOOP, "never b"), "");
    assert_eq!(ready(":a;\n:b;", "AF b"), "<urgent/>");
}

#[test]
fn a_place_declares_its_range_because_int_has_16_bits() {
    let mut options = CheckOptions::default();
    options.run.params.push(("tokens".into(), "40000".into()));
    assert!(written_with("uppaal", ":a;", "", options).unwrap().contains("int[0,40000] p0_start_a = 0;"));
}

#[test]
fn ids_are_unique_across_templates_and_names_are_no_markup() {
    let text = written("uppaal", &format!("{LOOP}\n'@time 2\n:x </nta> & y;"), r#""<formula> & co": never b"#).unwrap();
    let mut ids: Vec<&str> = text.split(" id=\"").skip(1).map(|rest| rest.split_once('"').unwrap().0).collect();
    ids.sort_unstable();
    assert!(ids.contains(&"x1_idle") && ids.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!((text.matches("</nta>").count(), text.matches("<formula>").count()), (1, 2));
}
