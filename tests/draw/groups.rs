//! Pins, frames, lanes and panels in the automatic layout.

use regraft::graph::Shape;

use crate::RED;
use crate::model::Model;

pub fn shop() -> Model {
    let mut model = Model::activity(
        "Partition:Customer
         Partition:Sales > -InPartition > Partition:Shop
         Partition:Warehouse > -InPartition > Shop
         Initial:i > Send:Place order > Accept:Receive order > Decision:d > [in stock] > Call:Pack > Ship > Timer:2 days
         2 days > Unpack > ActivityFinal:e
         d > [else] > Apologise > FlowFinal:x
         OutputPin:parcel > -PinOf > Pack
         InputPin:goods > -PinOf > Ship
         parcel > goods
         Accept:Cancel > Refund > FlowFinal:y
         Region:open
         Pack > -Calls > Activity:Packing
         Initial:pi > Wrap > Label > ActivityFinal:pe",
    );
    model.group("InPartition", "Customer", "Place order, Unpack, 2 days");
    model.group("InPartition", "Sales", "Receive order, Apologise, Refund");
    model.group("InPartition", "Warehouse", "Pack, Ship, Cancel");
    model.group("InRegion", "open", "Pack, Ship, Cancel");
    model.group("In", "Packing", "pi, Wrap, Label, pe");
    model.set("Cancel > Refund", "interrupts", true);
    model.set("parcel > goods", "weight", 3);
    model
}

#[test]
fn lanes_stand_side_by_side_and_hold_their_members() {
    let drawing = shop().draw("Shop", &[]);
    let [customer, shop, sales, warehouse] =
        ["Customer", "Shop", "Sales", "Warehouse"].map(|id| drawing.frame(id).unwrap());
    assert_eq!([customer[2], shop[0], sales[2], warehouse[2]], [shop[0], sales[0], warehouse[0], shop[2]]);
    assert_eq!(drawing.within("Customer"), ["2 days", "Place order", "Unpack", "e", "i"]);
    assert_eq!(drawing.within("Sales"), ["Apologise", "Receive order", "Refund", "d", "x", "y"]);
    assert_eq!(drawing.within("open"), ["Cancel", "Pack", "Ship", "goods", "parcel"]);
}

#[test]
fn a_called_activity_has_a_panel_that_its_call_names() {
    let drawing = shop().draw("Shop", &[]);
    assert_eq!(drawing.within("Packing"), ["Label", "Wrap", "pe", "pi"]);
    assert!(drawing.frame("Packing").unwrap()[0] > drawing.frame("Shop").unwrap()[2]);
    assert!(drawing.shows("Pack :Packing"));
}

#[test]
fn a_look_varies_with_attributes() {
    let mut model = Model::activity("a > b");
    let plain = model.draw("Plain flow", &[]);
    assert!(!plain.shows("weight") && plain.lines[0].len() == 2);
    model.set("a > b", "weight", 3);
    model.set("a > b", "interrupts", true);
    let varied = model.draw("Varied flow", &[]);
    assert!(varied.shows("weight = 3") && varied.lines[0].len() == 6);
}

#[test]
fn names_that_an_editor_made_up_are_left_out() {
    let mut model = Model::activity("a > b > c");
    model.set("a > b", "name", "ControlFlow12");
    model.set("b > c", "name", "CashFlow2");
    assert_eq!(model.draw("", &[]).texts, ["a", "b", "c", "CashFlow2"]);
}

#[test]
fn flows_end_on_pins_even_when_they_loop() {
    let model = Model::activity(
        "InputPin:first > -PinOf > Add
         InputPin:second > -PinOf > Add
         InputPin:unused > -PinOf > Add
         OutputPin:sum > -PinOf > Add
         OutputPin:value > -PinOf > Read
         InputPin:old > -PinOf > Count
         OutputPin:new > -PinOf > Count
         value > first
         sum > Decision:d > [again] > second
         d > [done] > Count
         new > old",
    );
    let drawing = model.draw("Pins", &[]);
    for (pin, host) in [("first", "Add"), ("second", "Add"), ("unused", "Add"), ("sum", "Add"), ("new", "Count")] {
        assert!(drawing.is_on(pin, host), "{pin}");
    }
    for (source, target) in [("value", "first"), ("sum", "d"), ("d", "second"), ("new", "old")] {
        assert!(drawing.line(source, target).is_some(), "{source} > {target}");
    }
}

#[test]
fn a_frame_takes_flows_and_pins() {
    let mut model = Model::activity(
        "Initial:i > Merge:m > Structured:Try > Decision:d > [again] > m
         Open > Write
         Try > -HandledBy > Recover
         d > [else] > List > InputPin:items > Price > OutputPin:prices > Sum
         items > -PinOf > Expansion:Each
         prices > -PinOf > Each",
    );
    model.group("In", "Try", "Open, Write");
    model.group("In", "Each", "Price");
    let drawing = model.draw("Frames", &[]);
    assert_eq!((drawing.within("Try"), drawing.within("Each")), (vec!["Open", "Write"], vec!["Price"]));
    assert!(drawing.is_on("items", "Each") && drawing.is_on("prices", "Each"));
    let frame = drawing.frame("Try").unwrap();
    assert!((drawing.line("m", "Try").unwrap().last().unwrap()[1] - frame[1]).abs() < 2.0);
    assert!((drawing.line("Try", "d").unwrap()[0][1] - frame[3]).abs() < 2.0);
}

#[test]
fn groups_that_overlap_tell_no_lie() {
    let mut model = Model::activity("Partition:A\nPartition:B\nRegion:r\na > b > c > d > Structured:s\ne > f");
    model.group("InPartition", "A", "a, c, e");
    model.group("InPartition", "B", "b, d, f");
    model.group("InRegion", "r", "a, d");
    model.group("In", "s", "e, f");
    let drawing = model.draw("Overlap", &[]);
    assert_eq!(drawing.within("r").len(), 1);
    assert_eq!(drawing.svg.matches(">r</text>").count(), 2);
    assert!(drawing.shows("(B) f"));
}

#[test]
fn the_new_shapes_show_their_marks() {
    let mut model = shop();
    let names = ["Customer", "Place order", "Receive order", "2 days", "goods", "open", "Packing", "Pack"];
    names.iter().for_each(|name| model.mark(name, "#ffd6d6", RED, "stuck"));
    let drawing = model.draw("Marked shop", &[]);
    let groups: Vec<_> = drawing.svg.split("<g class").filter(|group| group.contains("(stuck)")).collect();
    assert_eq!(groups.len(), names.len());
    for mark in [r##"fill="#ffd6d6""##, r##"stroke="#d1242f" stroke-width="2.5""##, ">stuck</text>"] {
        assert!(groups.iter().all(|group| group.contains(mark)), "{mark}");
    }
}

#[test]
fn an_unconnected_end_is_at_the_bottom() {
    let drawing = Model::activity("ActivityFinal:e\nInitial:i > a > b").draw("Loose end", &[]);
    assert!(drawing.frame("e").unwrap()[1] > drawing.frame("b").unwrap()[3]);
}

#[test]
fn a_part_of_a_huge_graph_keeps_its_pins_and_lanes() {
    let steps = (0..1_000).map(|n| {
        format!(
            "InputPin:in {n} > -PinOf > step {n} > -InPartition > Partition:lane {}\nstep {n} > InputPin:in {}\n",
            n % 2,
            n + 1
        )
    });
    let mut model = Model::activity(&steps.collect::<String>());
    model.mark("in 500", "", RED, "token");
    let drawing = model.draw("Huge lanes", &[]);
    assert!(drawing.is_on("in 500", "step 500") && drawing.within("lane 1").contains(&"step 505"));
}

/// Any containment at all, circles included, and flows between anything.
pub fn jumble(seed: u64) -> (Model, usize) {
    let types = [
        "Action",
        "Action",
        "Send",
        "Timer",
        "Decision",
        "Fork",
        "ActivityFinal",
        "Structured",
        "Region",
        "Partition",
        "Activity",
    ];
    let (mut random, mut model) = (fastrand::Rng::with_seed(seed), Model::activity(""));
    let mut nodes: Vec<_> =
        (0..random.usize(1..14)).map(|n| model.node(random.choice(types).unwrap(), &format!("n{n}"))).collect();
    let [action, pin_of] = ["Action", "PinOf"].map(|name| model.graph.metamodel().any_type(name).unwrap());
    for (number, node) in nodes.clone().into_iter().enumerate() {
        for _ in 0..random.usize(..3) {
            model.edge(node, "In", nodes[random.usize(..nodes.len())]);
        }
        for side in (0..random.usize(..3)).filter(|_| model.graph.is_a(node, action)).collect::<Vec<_>>() {
            nodes.push(model.node(["InputPin", "OutputPin"][side], &format!("p{number}{side}")));
            model.graph.add_edge(nodes[nodes.len() - 1], pin_of, node).unwrap();
        }
    }
    let flows = random.usize(..16);
    for _ in 0..flows {
        model.edge(nodes[random.usize(..nodes.len())], "Flow", nodes[random.usize(..nodes.len())]);
    }
    (model, flows)
}

#[test]
fn any_containment_is_drawn_whole() {
    for seed in 0..300 {
        let (model, flows) = jumble(seed);
        let drawing = model.sketch("Jumble", &[]);
        assert_eq!(
            (drawing.nodes.len() + drawing.holders.len(), drawing.lines.len()),
            (model.nodes.len(), flows),
            "seed {seed}"
        );
        assert!(!drawing.svg.contains("NaN"), "seed {seed}");
        drawing.assert_apart();
        for (frame, _) in &drawing.holders {
            let (graph, holder) = (&model.graph, model.nodes[frame]);
            for name in
                drawing.within(frame).into_iter().filter(|_| graph.declaration(holder).look.shape == Shape::DashedFrame)
            {
                let mut around = vec![graph.host(model.nodes[name])];
                for _ in 0..model.nodes.len() {
                    around.extend(around.iter().flat_map(|&node| graph.containers(node)).collect::<Vec<_>>());
                    around.sort();
                    around.dedup();
                }
                assert!(around.contains(&holder), "seed {seed}: {name} is drawn in {frame}");
            }
        }
        assert!(model.dot("").matches("->").count() >= flows);
    }
}

#[test]
fn what_follows_a_frame_is_under_it() {
    let mut model = Model::activity("a > b\nStructured:inner\nStructured:outer > after");
    model.group("In", "inner", "a, b");
    model.group("In", "outer", "inner");
    let drawing = model.draw("Nested frames", &[]);
    assert!(drawing.frame("after").unwrap()[1] > drawing.frame("outer").unwrap()[3]);
}
