//! Plots throughput against size as an SVG, with a panel for each of the main cases.

use anyhow::{Result, ensure};
use clap::ValueEnum;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::figure::{Figure, Implementation, find};

/// The case and the title of each panel.
const PANELS: [(&str, &str); 3] = [
    ("scan_u32", "Exclusive scan, u32"),
    ("sort_keys_u32", "Sort, u32 keys"),
    ("sort_pairs_u32", "Sort, u32 pairs"),
];
const PANEL_SIZE: (u32, u32) = (380, 360);
const FONT: &str = "sans-serif";

/// One implementation's curve. Each point is the base-2 logarithm of a size, and billions of elements a second.
type Line = (Implementation, Vec<(i32, f64)>);

/// Returns an implementation's label and line style. The colours are Okabe and Ito's, which colour-blind readers can
/// tell apart.
fn style(implementation: Implementation) -> (&'static str, ShapeStyle) {
    let (label, colour, width) = match implementation {
        Implementation::Upsweep => ("Upsweep", RGBColor(0, 114, 178), 3),
        Implementation::UpsweepPortable => ("Upsweep, portable", RGBColor(86, 180, 233), 3),
        Implementation::Cpu => ("one CPU core", RGBColor(0, 0, 0), 1),
        Implementation::Copy => ("copy (the limit)", RGBColor(130, 130, 130), 1),
        Implementation::Cub => ("CUB", RGBColor(0, 158, 115), 2),
        Implementation::Torch => ("PyTorch", RGBColor(213, 94, 0), 2),
        Implementation::Lampshade => ("lampshade", RGBColor(230, 159, 0), 2),
        Implementation::WgpuSort => ("wgpu_sort", RGBColor(204, 121, 167), 2),
    };
    (label, colour.stroke_width(width))
}

fn lines(figures: &[Figure], case: &str) -> Vec<Line> {
    let line = |&implementation: &Implementation| {
        let point = |log2_n: u32| {
            let us = find(figures, case, log2_n, implementation)?.us;
            (us > 0.0).then(|| (log2_n as i32, f64::from(log2_n).exp2() / us / 1000.0))
        };
        let points: Vec<_> = (0..32).filter_map(point).collect();
        (points.len() > 1).then_some((implementation, points))
    };
    Implementation::value_variants().iter().filter_map(line).collect()
}

pub(crate) fn plot(figures: &[Figure]) -> Result<String> {
    let panels = PANELS.iter().map(|&(case, title)| (title, lines(figures, case)));
    let panels: Vec<_> = panels.filter(|(_, lines)| !lines.is_empty()).collect();
    let cases = PANELS.map(|(case, _)| case);
    ensure!(!panels.is_empty(), "a plot needs one of {cases:?} at two sizes or more");
    let mut svg = String::new();
    {
        let size = (PANEL_SIZE.0 * panels.len() as u32, PANEL_SIZE.1);
        let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        page.fill(&WHITE)?;
        for (area, (title, lines)) in page.split_evenly((1, panels.len())).iter().zip(&panels) {
            panel(area, title, lines)?;
        }
        page.present()?;
    }
    Ok(svg)
}

fn panel(area: &DrawingArea<SVGBackend<'_>, Shift>, title: &str, lines: &[Line]) -> Result<()> {
    let points = || lines.iter().flat_map(|(_, points)| points);
    let sizes = points().map(|point| point.0);
    let sizes = sizes.clone().fold(i32::MAX, i32::min)..sizes.fold(0, i32::max);
    let slowest = points().map(|point| point.1).fold(f64::INFINITY, f64::min);
    let fastest = points().map(|point| point.1).fold(0.0, f64::max);
    let mut chart = ChartBuilder::on(area)
        .caption(title, (FONT, 20))
        .margin(14)
        .x_label_area_size(38)
        .y_label_area_size(48)
        .build_cartesian_2d(sizes, (slowest / 1.3..fastest * 1.3).log_scale())?;
    chart
        .configure_mesh()
        .x_desc("elements")
        .y_desc("billion elements a second")
        .x_label_formatter(&|&log2_n| power_of_two(log2_n))
        .y_label_formatter(&|rate| (*rate as f32).to_string())
        .label_style((FONT, 15))
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(RGBColor(228, 228, 228))
        .draw()?;
    for (implementation, points) in lines {
        let (label, style) = style(*implementation);
        chart
            .draw_series(LineSeries::new(points.iter().copied(), style))?
            .label(label)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::LowerRight)
        .label_font((FONT, 15))
        .background_style(WHITE.mix(0.8))
        .draw()?;
    Ok(())
}

fn power_of_two(exponent: i32) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let digits = exponent.to_string();
    let raised = digits.chars().filter_map(|digit| Some(RAISED[digit.to_digit(10)? as usize]));
    ['2'].into_iter().chain(raised).collect()
}
