//! Bar charts, as SVG.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use plotters::prelude::*;

/// Two of Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 2] = [RGBColor(0, 114, 178), RGBColor(230, 159, 0)];

/// Writes a chart with a bar of each named series at each whole number from 0.
pub fn save_bars(
    path: &Path,
    [x_label, y_label]: [&str; 2],
    series: &[(&str, &[f64])],
) -> Result<()> {
    let places = series.iter().map(|(_, heights)| heights.len()).max().unwrap_or(0);
    let highest = series.iter().flat_map(|(_, heights)| *heights).fold(1e-9, |a: f64, &b| a.max(b));
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (900, 420)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(60)
            .build_cartesian_2d(-0.5..places as f64 - 0.5, 0.0..1.1 * highest)?;
        let whole = |x: &f64| format!("{x:.0}");
        chart
            .configure_mesh()
            .disable_mesh()
            .x_desc(x_label)
            .x_label_formatter(&whole)
            .y_desc(y_label)
            .draw()?;
        let width = 0.8 / series.len() as f64;
        for (number, (&(name, heights), colour)) in series.iter().zip(COLOURS).enumerate() {
            let bar = |(place, &height): (usize, &f64)| {
                let left = place as f64 - 0.4 + number as f64 * width;
                Rectangle::new([(left, 0.0), (left + width, height)], colour.filled())
            };
            let key = move |(x, y)| Rectangle::new([(x, y - 5), (x + 12, y + 5)], colour.filled());
            chart.draw_series(heights.iter().enumerate().map(bar))?.label(name).legend(key);
        }
        chart.configure_series_labels().position(SeriesLabelPosition::UpperRight).draw()?;
    }
    fs::write(path, svg).with_context(|| format!("cannot write {}", path.display()))
}
