//! Pictures as pixels.

use regraft::draw::png;
use resvg::tiny_skia::Pixmap;

use crate::model::Model;

fn paint(model: &Model, title: &str) -> Pixmap {
    Pixmap::decode_png(&png(&model.sketch(title, &[]).svg).unwrap()).unwrap()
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
