//! Matrices and scaling, written plainly in double precision.

use labelmeter::learn::Scaling;

use crate::support::Data;

pub type Matrix = Vec<Vec<f64>>;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn matrix<T: Copy + Into<f64>>(cells: &[T], width: usize) -> Matrix {
    cells
        .chunks(width)
        .map(|row| row.iter().map(|&cell| cell.into()).collect())
        .collect()
}

pub fn transposed(rows: &Matrix) -> Matrix {
    (0..rows[0].len())
        .map(|column| rows.iter().map(|row| row[column]).collect())
        .collect()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn flat(rows: Matrix) -> Vec<f32> {
    rows.concat().iter().map(|&value| value as f32).collect()
}

/// Gauss-Jordan elimination on [A B], which leaves A⁻¹B.
pub fn solve(mut rows: Matrix) -> Matrix {
    let count = rows.len();
    for pivot in 0..count {
        let source: Vec<_> = rows[pivot]
            .iter()
            .map(|value| value / rows[pivot][pivot])
            .collect();
        for row in &mut rows {
            let factor = row[pivot];
            row.iter_mut()
                .zip(&source)
                .for_each(|(value, source)| *value -= factor * source);
        }
        rows[pivot] = source;
    }
    rows.iter().map(|row| row[count..].to_vec()).collect()
}

pub fn scaled(scaling: Scaling, training: &Data, data: &Data) -> Matrix {
    let columns = transposed(&matrix(&training.values, training.features));
    let mut rows = matrix(&data.values, data.features);
    for row in rows.iter_mut().filter(|_| scaling != Scaling::None) {
        for (value, column) in row.iter_mut().zip(&columns) {
            let [least, most] =
                [f64::min, f64::max].map(|pick| column.iter().copied().reduce(pick).unwrap());
            *value = (*value
                - if scaling == Scaling::Unit {
                    mean(column)
                } else {
                    least
                })
                / (most - least);
        }
        let length = if scaling == Scaling::Unit {
            dot(row, row).sqrt()
        } else {
            1.0
        };
        row.iter_mut().for_each(|value| *value /= length);
    }
    rows
}

pub fn product(left: &Matrix, right: &Matrix) -> Matrix {
    let columns = transposed(right);
    let row = |row: &Vec<f64>| columns.iter().map(|column| dot(row, column)).collect();
    left.iter().map(row).collect()
}

/// Of a model's section.
pub fn floats(bytes: &[u8]) -> Vec<f64> {
    let words = bytes.as_chunks().0.iter();
    words.map(|&word| f32::from_le_bytes(word).into()).collect()
}
