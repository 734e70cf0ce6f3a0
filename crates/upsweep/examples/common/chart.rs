//! Writes a bar chart as an SVG file, with the crate `plotters`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use plotters::prelude::*;

/// The colours of the series. They are from Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 2] = [RGBColor(0, 114, 178), RGBColor(230, 159, 0)];

/// Writes a chart of one or two series, each given as a name and a list of heights. The bar for `heights[i]` stands
/// at x = i, beside the other series' bar.
pub(crate) fn save_bars(
    path: &Path,
    [x_label, y_label]: [&str; 2],
    series: &[(&str, &[f64])],
) -> Result<()> {
    let bar_count = series.iter().map(|(_, heights)| heights.len()).max().unwrap_or(0);
    let highest = series.iter().flat_map(|(_, heights)| *heights).fold(1e-9, |a: f64, &b| a.max(b));
    let mut svg = String::new();
    // The drawing area borrows `svg`, and completes the document when it is dropped at the end of this block.
    {
        let area = SVGBackend::with_string(&mut svg, (900, 420)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(60)
            .build_cartesian_2d(-0.5..bar_count as f64 - 0.5, 0.0..1.1 * highest)?;
        let whole_number = |x: &f64| format!("{x:.0}");
        chart
            .configure_mesh()
            .disable_mesh()
            .x_desc(x_label)
            .x_label_formatter(&whole_number)
            .y_desc(y_label)
            .draw()?;
        let width = 0.8 / series.len() as f64;
        for (number, (&(name, heights), colour)) in series.iter().zip(COLOURS).enumerate() {
            let bar = |(x, &height): (usize, &f64)| {
                let left = x as f64 - 0.4 + number as f64 * width;
                Rectangle::new([(left, 0.0), (left + width, height)], colour.filled())
            };
            let swatch =
                move |(x, y)| Rectangle::new([(x, y - 5), (x + 12, y + 5)], colour.filled());
            chart.draw_series(heights.iter().enumerate().map(bar))?.label(name).legend(swatch);
        }
        chart.configure_series_labels().position(SeriesLabelPosition::UpperRight).draw()?;
    }
    fs::write(path, svg).with_context(|| format!("cannot write {}", path.display()))
}
