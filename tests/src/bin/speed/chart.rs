//! The results as an SVG of bars, each workload on its own scale.

use crate::drivers::REFRAIN;

const LABELS: f64 = 170.0;
const LONGEST_BAR: f64 = 440.0;

pub fn draw(works: &[(&str, Vec<(&str, f64)>)]) -> String {
    let (mut body, mut top) = (String::new(), 10);
    for (title, times) in works {
        let slowest = times.iter().map(|(_, time)| *time).fold(0.0, f64::max);
        body += &format!("<text x='12' y='{}' font-weight='bold'>{title}</text>\n", top + 16);
        top += 24;
        for (driver, time) in times {
            let (width, line) = (LONGEST_BAR * time / slowest, top + 12);
            let colour = if *driver == REFRAIN { "#3b5bdb" } else { "#aab1bd" };
            let figure = if *time < 1000.0 {
                format!("{time:.0} ms")
            } else {
                format!("{:.2} s", time / 1000.0)
            };
            body += &format!(
                "<text x='{}' y='{line}' text-anchor='end'>{driver}</text><rect x='{LABELS}' y='{top}' width='{width:.0}' height='15' rx='2' fill='{colour}'/>\
                 <text x='{:.0}' y='{line}'>{figure}</text>\n",
                LABELS - 8.0,
                LABELS + width + 6.0,
            );
            top += 19;
        }
        top += 6;
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='680' height='{}' font-family='sans-serif' font-size='12' fill='#1b1f27'>\n\
         <title>Median times; shorter is better</title><rect width='100%' height='100%' fill='#fff'/>\n{body}</svg>\n",
        top + 6
    )
}
