//! Charts as inline SVG: a square of two axes, with lines and dots.

use std::fmt::Write;

use super::html::escape;

/// The side of the square, and the room for its axes, in the SVG's units.
const SIDE: f64 = 400.0;
const LEFT: f64 = 56.0;
const TOP: f64 = 10.0;

pub struct Axis {
    name: String,
    /// With a power of ten, the axis is logarithmic from there to 1.
    least_power: Option<i32>,
}

impl Axis {
    /// From 0 to 1.
    pub fn unit(name: &str) -> Self {
        Self {
            name: escape(name),
            least_power: None,
        }
    }

    /// From at most `least`, which is above 0, to 1.
    pub fn logarithmic(name: &str, least: f64) -> Self {
        Self {
            least_power: Some((least.log10().floor() as i32).clamp(-8, -1)),
            ..Self::unit(name)
        }
    }

    /// The value so far along the axis, from 0 to 1.
    pub fn value_at(&self, share: f64) -> f64 {
        (self.least_power).map_or(share, |power| 10_f64.powf(f64::from(power) * (1.0 - share)))
    }

    fn place(&self, value: f64) -> f64 {
        let share = (self.least_power).map_or(value, |it| 1.0 - value.log10() / f64::from(it));
        SIDE * share.clamp(0.0, 1.0)
    }

    fn ticks(&self) -> Vec<f64> {
        match self.least_power {
            Some(least) => (0..=-least).map(|power| 1.0 / 10_f64.powi(power)).collect(),
            None => (0..=5).map(|tick| f64::from(tick) / 5.0).collect(),
        }
    }
}

pub struct Chart {
    pub x: Axis,
    y: Axis,
    marks: String,
}

/// A line, without the points that would fall on one spot.
#[derive(Default)]
pub struct Line {
    points: Vec<(f64, f64)>,
    end: Option<(f64, f64)>,
}

impl Line {
    pub fn to(&mut self, x: f64, y: f64) {
        let is_far = |last: &(f64, f64)| (last.0 - x).abs().max((last.1 - y).abs()) * SIDE >= 1.5;
        if self.points.last().is_none_or(is_far) {
            // The point before a jump is a corner.
            self.points.extend(self.end.take().filter(is_far));
            self.points.push((x, y));
        } else {
            self.end = Some((x, y));
        }
    }

    /// With every point.
    pub fn through(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            points: points.into_iter().collect(),
            end: None,
        }
    }
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self {
            x,
            y,
            marks: String::new(),
        }
    }

    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (LEFT + self.x.place(x), TOP + SIDE - self.y.place(y))
    }

    /// `class` is of the style sheet, and `name` is text, which shows under the pointer.
    pub fn line(&mut self, line: &Line, class: &str, name: &str) {
        let points = line
            .points
            .iter()
            .chain(&line.end)
            .map(|&it| self.place(it));
        let points: Vec<_> = points.map(|(x, y)| format!("{x:.0},{y:.0}")).collect();
        let (points, name) = (points.join(" "), escape(name));
        _ = writeln!(
            self.marks,
            "<polyline class={class} points=\"{points}\"><title>{name}</title></polyline>"
        );
    }

    pub fn diagonal(&mut self, name: &str) {
        self.line(&Line::through([(0.0, 0.0), (1.0, 1.0)]), "guide", name);
    }

    pub fn dot(&mut self, point: (f64, f64), radius: f64, class: &str, name: &str) {
        let ((x, y), name) = (self.place(point), escape(name));
        _ = writeln!(
            self.marks,
            "<circle class={class} cx={x:.1} cy={y:.1} r={radius:.1}><title>{name}</title></circle>"
        );
    }

    /// `title` and `caption` are text.
    pub fn figure(&self, title: &str, caption: &str) -> String {
        let (bottom, mut axes) = (TOP + SIDE, String::new());
        for (value, (x, _)) in (self.x.ticks().into_iter()).map(|it| (it, self.place((it, 0.0)))) {
            _ = writeln!(
                axes,
                "<path class=grid d=\"M{x:.0} {TOP}v{SIDE}\"/><text x={x:.0} y={bottom} dy=18 text-anchor=middle>{value}</text>"
            );
        }
        for (value, (_, y)) in (self.y.ticks().into_iter()).map(|it| (it, self.place((0.0, it)))) {
            _ = writeln!(
                axes,
                "<path class=grid d=\"M{LEFT} {y:.0}h{SIDE}\"/><text x={LEFT} y={y:.0} dx=-7 dy=4 text-anchor=end>{value}</text>"
            );
        }
        let (centre, middle) = (LEFT + SIDE / 2.0, TOP + SIDE / 2.0);
        let (width, height) = (LEFT + SIDE + 12.0, bottom + 44.0);
        let (title, caption) = (escape(title), escape(caption));
        let (x_name, y_name, marks) = (&self.x.name, &self.y.name, &self.marks);
        format!(
            "<figure><figcaption>{title}</figcaption>\n\
             <svg viewBox=\"0 0 {width} {height}\" role=img aria-label=\"{y_name} against {x_name}\">\n{axes}\
             <text x={centre} y={bottom} dy=38 text-anchor=middle>{x_name}</text>\n\
             <text transform=\"translate(13 {middle}) rotate(-90)\" text-anchor=middle>{y_name}</text>\n\
             {marks}</svg><p>{caption}</p></figure>\n"
        )
    }
}
