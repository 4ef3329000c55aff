//! Pictures as pixels.

use regraft::draw::png;
use resvg::tiny_skia::Pixmap;

use crate::model::Model;

fn paint(model: &Model, title: &str) -> Pixmap {
    let (svg, start) = (model.sketch(title, &[]).svg, std::time::Instant::now());
    let bytes = png(&svg).unwrap();
    println!("as PNG: {:.2?}", start.elapsed());
    Pixmap::decode_png(&bytes).unwrap()
}

#[test]
fn letters_are_painted_with_the_built_in_font() {
    let ink = |title| paint(&Model::activity(""), title).pixels().iter().filter(|pixel| pixel.red() < 128).count();
    assert_eq!(ink(""), 0);
    assert!(ink("Order") > 300 && ink("Заказ") > 300 && ink("Order Order") > ink("Order") * 19 / 10);
}

#[test]
fn a_long_picture_is_scaled_down() {
    let pixels = paint(&crate::chain(250), "Long");
    assert!((31_900..=32_000).contains(&pixels.height()), "{}", pixels.height());
}

#[test]
fn the_command_line_writes_it_at_twice_the_size() {
    let folder = tempfile::tempdir().unwrap();
    let [png, svg] = ["order.png", "order.svg"].map(|name| folder.path().join(name));
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_regraft"));
    command.args(["check", "examples/order/order.uml", "-o"]).arg(&png).arg("-o").arg(&svg).assert().success();
    let width = Pixmap::load_png(png).unwrap().width() / 2;
    assert!(std::fs::read_to_string(svg).unwrap().contains(&format!(r#"viewBox="0 0 {width} "#)));
}
