//! The figure as one HTML file, with a wipe that the reader can drag. It loads nothing from elsewhere.

use anyhow::Result;
use base64::Engine;
use image::RgbaImage;
use quick_xml::escape::escape;

use super::{CROP_COLORS, Figure, Images, plot, png};
use crate::compare::{SIDES, Summary};

const STYLE: &str = "body{font:16px system-ui,sans-serif;color:#18181b;max-width:1280px;margin:24px auto;padding:0 16px}\
img{width:100%;display:block}figure{margin:0}figcaption,th,.faint{color:#696973;font-weight:400}\
.wipe{position:relative}.wipe img+img{position:absolute;top:0;clip-path:inset(0 0 0 50%)}input{width:100%;margin:8px 0}\
.row{display:grid;grid-template-columns:repeat(3,1fr);gap:12px;margin:16px 0}.crop img{image-rendering:pixelated;outline:3px solid}\
.mark{position:absolute;outline:2px solid}.names{display:flex;justify-content:space-between}td,th{padding:4px 24px 4px 0;text-align:left}";

pub fn write(figure: &Figure, images: &Images) -> Result<String> {
    let tag = |image: &RgbaImage, alt: &str| -> Result<String> {
        Ok(format!(
            r#"<img alt="{}" src="data:image/png;base64,{}">"#,
            escape(alt),
            base64::engine::general_purpose::STANDARD.encode(png(image)?)
        ))
    };
    let Summary { speed, picture, table, .. } = &figure.summary;
    let (title, [speed, picture], [name_a, name_b]) =
        (escape(&figure.title), [&speed.0, &picture.0].map(escape), figure.names.each_ref().map(escape));
    let (mut marks, mut crops, caption) = (String::new(), String::new(), figure.difference_caption());
    for ((region, row), [red, green, blue]) in images.crops.iter().zip(CROP_COLORS) {
        let color = format!("color:rgb({red},{green},{blue})");
        let [left, width] =
            [region.left, region.right - region.left].map(|x| 100.0 * x as f32 / images.whole[0].width() as f32);
        let [top, height] =
            [region.top, region.bottom - region.top].map(|y| 100.0 * y as f32 / images.whole[0].height() as f32);
        marks += &format!(
            r#"<div class="mark" style="{color};left:{left}%;top:{top}%;width:{width}%;height:{height}%"></div>"#
        );
        let cell = |(image, name): (&RgbaImage, &str)| {
            Ok(format!("<figure>{}<figcaption>{name}</figcaption></figure>", tag(image, name)?))
        };
        let cells: String = row.iter().zip(["A", "B", "B less A"]).map(cell).collect::<Result<_>>()?;
        crops += &format!(r#"<div class="row crop" style="{color}">{cells}</div>"#);
    }
    let headings = Summary::COLUMNS.map(|heading| format!("<th>{heading}")).concat();
    let rows = [0, 1]
        .map(|side| {
            format!(
                "<tr><td>{}{}",
                SIDES[side],
                table[side].each_ref().map(|cell| format!("<td>{}", escape(cell))).concat()
            )
        })
        .concat();
    let [a, b, difference] =
        [tag(&images.whole[0], "A")?, tag(&images.whole[1], "B")?, tag(&images.whole[2], &caption)?];
    let plot = tag(&plot::draw(&figure.summary, [640, 360])?, figure.summary.plot_title)?;
    let denoised = if figure.report.is_denoised { " The pictures are denoised." } else { "" };
    Ok(format!(
        r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{title}</title><style>{STYLE}</style>
<h1>{title}</h1><h2>{speed}</h2><p class="faint">{picture}.{denoised}</p>
<div class="names"><span>A: {name_a}</span><span>B: {name_b}</span></div>
<div class="wipe">{a}{b}{marks}</div>
<input type="range" aria-label="Wipe" step="any" oninput="document.images[1].style.clipPath=`inset(0 0 0 ${{this.value}}%)`">
<table><tr><th>{headings}{rows}</table>
{crops}
<div class="row" style="grid-template-columns:1fr 1fr"><figure>{difference}<figcaption>{caption}</figcaption></figure>{plot}</div>
</html>
"#
    ))
}
