//! Which rows ML-kNN takes for the nearest, where rounding could decide it.

use labelmeter::learn::*;

use crate::support::*;

#[test]
fn the_earlier_of_two_equally_near_rows_wins_under_min_max() {
    for values in [
        [6.0, 5.0, 4.0, 2.0, 1.0, 0.0],
        [0.0, 1.0, 2.0, 4.0, 5.0, 6.0],
    ] {
        let data = Data {
            values: values.into(),
            truth: vec![1, 1, 1, 0, 0, 0],
            features: 1,
            labels: 1,
        };
        for examples in [data.examples(), data.sparse().examples()] {
            let model = train(&Options::new(Learner::MlKnn).neighbours(1), &examples);
            assert_eq!(predict(&model, &Features::dense(&[3.0], 1).unwrap()).1, [1]);
        }
    }
}

/// Whole numbers from `least` to `least + 6` in each feature, so that many distances are equal.
fn grid(rows: usize, least: [f32; 4], seed: u64) -> Data {
    let (mut data, mut random) = (
        Data::generated(rows, 4, 3, seed),
        fastrand::Rng::with_seed(seed),
    );
    for (value, least) in data.values.iter_mut().zip(least.iter().cycle()) {
        *value = least + f32::from(random.u8(..7));
    }
    data
}

/// Small whole numbers have exact distances if they are not scaled, and one factor for all features
/// changes no order.
#[test]
fn neither_scaling_nor_an_offset_nor_the_layout_breaks_a_tie() {
    for k in [1, 10, 40] {
        let outputs = |least, scaling| {
            let (training, test) = (grid(150, least, 1), grid(100, least, 2));
            let options = Options::new(Learner::MlKnn).neighbours(k).scaling(scaling);
            [training.examples(), training.sparse().examples()]
                .map(|examples| predict(&train(&options, &examples), &test.dense()))
        };
        let [expected, _] = outputs([0.0; 4], Scaling::None);
        for least in [
            [0.0; 4],
            [-3.0, 0.0, 1.0, -9.0],
            [0.0, 16_000_001.0, 0.0, -70_000.0],
        ] {
            for scaling in [Scaling::MinMax, Scaling::None] {
                assert!(
                    outputs(least, scaling).iter().all(|it| *it == expected),
                    "{k} {least:?} {scaling}"
                );
            }
        }
    }
}

#[test]
fn a_date_among_sparse_features_changes_no_prediction() {
    let (mut training, mut test) = (
        Data::generated(300, 12, 4, 3),
        Data::generated(100, 12, 4, 4),
    );
    for data in [&mut training, &mut test] {
        for (row, date) in data.values.iter_mut().step_by(12).enumerate() {
            *date = (20_261_201 + row * 7 % 31) as f32;
        }
    }
    // No training row lacks its date.
    test.values[0] = 0.0;
    for learner in [Learner::MlKnn, Learner::Smlc] {
        let [dense, sparse] = [training.examples(), training.sparse().examples()].map(|examples| {
            predict(
                &train(&Options::new(learner), &examples),
                &test.sparse().features(),
            )
        });
        assert_close(&sparse.0, &dense.0, 1e-5, learner);
        assert_eq!(sparse.1, dense.1);
    }
}
