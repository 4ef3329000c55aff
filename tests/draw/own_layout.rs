//! Pictures of models that bring their own layout.

use crate::drawing::overlap;
use crate::groups::jumble;
use crate::model::Model;

/// From left to right, which the automatic layout never is.
fn across(more: &str) -> Model {
    let mut model = Model::activity(&format!(
        "Initial:i > Fork:f > Check the customer's rating > Join:j > Decision:d > [good] > Ship > ActivityFinal:e
         f > Reserve > j
         d > [poor] > Reserve
         {more}"
    ));
    for (name, bounds) in [
        ("i", [40.0, 90.0, 20.0, 20.0]),
        ("f", [100.0, 40.0, 6.0, 120.0]),
        ("Check the customer's rating", [150.0, 30.0, 110.0, 50.0]),
        ("Reserve", [150.0, 120.0, 110.0, 40.0]),
        ("j", [310.0, 40.0, 6.0, 120.0]),
        ("d", [360.0, 85.0, 30.0, 30.0]),
        ("Ship", [520.0, 80.0, -1.0, -1.0]),
        ("e", [660.0, 88.0, 0.0, 0.0]),
    ] {
        model.place(name, &bounds);
    }
    model.place("d > Reserve", &[375.0, 200.0, 205.0, 200.0]);
    model
}

#[test]
fn nodes_and_bends_are_where_the_editor_has_them() {
    let drawing = across("").draw("Across", &[]);
    let [left, top, ..] = drawing.frame("i").unwrap();
    let own = |id| drawing.frame(id).map(|[l, t, r, b]| [l - left + 40.0, t - top + 90.0, r - l, b - t]).unwrap();
    assert_eq!([own("Reserve"), own("j")], [[150.0, 120.0, 110.0, 40.0], [310.0, 40.0, 6.0, 120.0]]);
    assert_eq!(own("Ship"), [520.0, 80.0, 72.0, 36.0]);
    assert!(drawing.line("d", "Reserve").unwrap().contains(&[375.0 + left - 40.0, 200.0 + top - 90.0]));
    assert!(drawing.texts.iter().any(|text| text == "customer's rating"), "{:?}", drawing.texts);
}

#[test]
fn what_lacks_a_place_gets_one_near_its_neighbours() {
    let mut model = across(
        "d > [late] > Merge:m > Ship\nReserve > m\nOutputPin:note > -PinOf > Ship\nnote > e\nRegion:r\nFlowFinal:x",
    );
    model.group("InRegion", "r", "Reserve");
    let drawing = model.draw("Gaps", &[]);
    let [ship, merge] = ["Ship", "m"].map(|id| drawing.frame(id).unwrap());
    assert!((merge[0] - ship[0]).hypot(merge[1] - ship[1]) < 100.0);
    assert!(drawing.is_on("note", "Ship") && drawing.frame("note").unwrap()[0] >= ship[2]);
    assert_eq!(drawing.within("r"), ["Reserve"]);
}

#[test]
fn a_line_goes_around_what_is_in_its_way() {
    let drawing = across("Ship > Check the customer's rating\nShip > Ship\ne > i").draw("Around", &[]);
    assert!(drawing.line("e", "i").unwrap().len() > 2 && drawing.line("Ship", "Ship").unwrap().len() > 2);
}

#[test]
fn lanes_may_lie_flat() {
    let mut model = across("Partition:Sales\nPartition:Stock");
    model.place("Sales", &[0.0, 0.0, 720.0, 116.0]);
    model.place("Stock", &[0.0, 116.0, 720.0, 110.0]);
    let drawing = model.sketch("Flat lanes", &[]);
    assert_eq!(drawing.within("Stock"), ["Reserve"]);
    assert_eq!(drawing.svg.matches("rotate(-90").count(), 2);
}

#[test]
fn absurd_places_leave_the_layout_to_us() {
    let path = "a > b > c > d";
    let automatic = Model::activity(path).draw("Absurd", &[]).svg;
    let row = |step: f64| [0.0, 1.0, 2.0, 3.0].map(|at| vec![at * step, 0.0, 80.0, 40.0]);
    let few = [vec![0.0, 0.0, 80.0, 40.0], vec![200.0, 0.0, 80.0, 40.0], vec![1.0], vec![]];
    for places in [row(0.0), row(1e5), row(1e300), few] {
        let mut model = Model::activity(path);
        path.split(" > ").zip(&places).for_each(|(name, bounds)| model.place(name, bounds));
        assert_eq!(model.draw("Absurd", &[]).svg, automatic, "{places:?}");
    }
}

#[test]
fn any_places_are_drawn_whole() {
    for seed in 0..150 {
        let ((mut model, flows), mut random) = (jumble(seed), fastrand::Rng::with_seed(seed));
        let mut names: Vec<_> = model.nodes.keys().cloned().collect();
        names.sort();
        for name in &names {
            let bounds = [-300..300, -300..300, -20..120, -20..120].map(|range| f64::from(random.i32(range)));
            model.place(name, if random.usize(..6) == 0 { &[] } else { &bounds });
        }
        let drawing = model.sketch("Scatter", &[]);
        assert_eq!(
            (drawing.nodes.len() + drawing.holders.len(), drawing.lines.len()),
            (names.len(), flows),
            "seed {seed}"
        );
        assert!(!drawing.svg.contains("NaN"), "seed {seed}");
    }
}

#[test]
fn the_largest_diagram_keeps_its_places() {
    let mut model = crate::chain(400);
    for step in 0..400 {
        model.place(&format!("step {step}"), &[f64::from(step % 20) * 130.0, f64::from(step / 20) * 90.0, 80.0, 40.0]);
    }
    let drawing = model.draw("Grid", &[]);
    assert_eq!(drawing.frame("step 0").unwrap()[1], drawing.frame("step 19").unwrap()[1]);
}

#[test]
fn a_guard_keeps_off_nodes_when_its_line_is_too_short() {
    let mut model = Model::activity("Decision:d > [inexperienced participants] > Warm up");
    model.place("d", &[100.0, 0.0, 30.0, 20.0]);
    model.place("Warm up", &[55.0, 28.0, 120.0, 30.0]);
    let drawing = model.draw("Cramped", &[]);
    let over_action = drawing.labels.iter().filter(|&&label| overlap(label, drawing.frame("Warm up").unwrap()));
    assert_eq!(over_action.count(), 1, "only its own name");
}

#[test]
fn a_line_leaves_a_bar_on_the_far_side() {
    let mut model = across("j > Merge:m");
    model.place("m", &[40.0, 140.0, 30.0, 30.0]);
    let drawing = model.draw("Far side", &[]);
    assert!(drawing.line("j", "m").unwrap()[0][0] > drawing.frame("j").unwrap()[2]);
}
