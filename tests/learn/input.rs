//! Input that is refused, and odd input that must simply work.

use labelmeter::ErrorKind::{self, *};
use labelmeter::Result;
use labelmeter::learn::*;

use crate::support::*;

fn kind<T: std::fmt::Debug>(result: Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}

fn fault<T: std::fmt::Debug>(result: Result<T>) -> (ErrorKind, Option<usize>, Option<usize>) {
    let error = result.unwrap_err();
    (error.kind(), error.row(), error.column())
}

#[test]
fn faulty_cells_are_located() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(
            fault(Features::dense(&[0.0, 0.0, 0.0, 0.0, 0.0, bad], 3)),
            (NonFiniteFeature, Some(1), Some(2))
        );
        assert_eq!(
            fault(Features::sparse(&[0, 0, 1], &[4], &[bad], 5)),
            (NonFiniteFeature, Some(1), Some(4))
        );
    }
    let sparse = |offsets, indices| fault(Features::sparse(offsets, indices, &[1.0; 2], 5));
    assert_eq!(
        sparse(&[0, 2], &[1, 5]),
        (FeatureOutOfRange, Some(0), Some(5))
    );
    assert_eq!(sparse(&[0, 2], &[1, 1]), (DuplicateIndex, Some(0), Some(1)));
    assert_eq!(
        sparse(&[0, 2], &[3, 1]),
        (UnsortedIndices, Some(0), Some(1))
    );
    assert_eq!(sparse(&[0, 2, 1], &[0, 1]), (InvalidOffsets, Some(1), None));
    assert_eq!(sparse(&[0, 3], &[0, 1]), (InvalidOffsets, Some(0), None));
    assert_eq!(sparse(&[0, 1], &[0]).0, ShapeMismatch);
    assert_eq!(sparse(&[], &[0, 1]).0, ShapeMismatch);
    assert_eq!(kind(Features::dense(&[0.0; 5], 3)), ShapeMismatch);
    assert_eq!(kind(Features::dense(&[], 0)), NoFeatures);

    let features = Features::dense(&[0.0; 2], 1).unwrap();
    assert_eq!(
        fault(Examples::new(features, &[0, 1, 2, 0], 2)),
        (InvalidTruth, Some(1), Some(0))
    );
    assert_eq!(kind(Examples::new(features, &[0; 3], 2)), ShapeMismatch);
    assert_eq!(kind(Examples::new(features, &[], 0)), NoLabels);
}

#[test]
fn impossible_shapes_and_options_are_refused() {
    for options in variants() {
        let refusal = |shape| kind(Trainer::new(&options, shape));
        assert_eq!(refusal(Shape::dense(0, 3, 2)), NoRows);
        assert_eq!(refusal(Shape::dense(20, 0, 2)), NoFeatures);
        assert_eq!(refusal(Shape::dense(20, 3, 0)), NoLabels);
        assert_eq!(refusal(Shape::dense(20, 3, usize::MAX)), TooManyLabels);
        assert_eq!(
            refusal(Shape::dense(usize::MAX, usize::MAX, 2)),
            SizeOverflow
        );
        let most = i32::MAX as usize;
        // The others' memory stays far below the examples' own.
        if !matches!(
            options.learner,
            Learner::Prior | Learner::Prototypes | Learner::Logistic
        ) {
            assert_eq!(refusal(Shape::dense(most, most, 1 << 24)), SizeOverflow);
        }
    }
    assert_eq!(
        kind(Trainer::new(
            &Options::new(Learner::MlKnn),
            Shape::dense(10, 3, 2)
        )),
        TooFewRows
    );
    assert!(Trainer::new(&Options::new(Learner::MlKnn), Shape::dense(11, 3, 2)).is_ok());

    let changes: [fn(&mut Options); 12] = [
        |o| o.kernel = Kernel::Linear,
        |o| o.gamma = Some(0.0),
        |o| o.gamma = Some(f32::NAN),
        |o| o.degree = Some(0),
        |o| o.coef0 = -1.0,
        |o| o.lambda = Some(f32::INFINITY),
        |o| o.neighbours = 0,
        |o| o.smoothing = 0.0,
        |o| o.cost = -1.0,
        |o| o.tolerance = f32::NAN,
        |o| o.max_epochs = 0,
        |o| o.threads = 0,
    ];
    for change in changes {
        assert_eq!(
            kind(Trainer::new(
                &options(Learner::Smlc, change),
                Shape::dense(20, 3, 2)
            )),
            InvalidOption
        );
    }
}

#[test]
fn short_buffers_and_wrong_shapes_change_nothing() {
    let data = Data::generated(20, 3, 2, 1);
    for options in variants() {
        let trainer = Trainer::new(&options, data.examples().shape()).unwrap();
        let (mut workspace, mut bytes) = (
            vec![0; trainer.workspace_size()],
            vec![7; trainer.model_size()],
        );
        assert_eq!(
            kind(trainer.train(
                &data.examples(),
                &mut Serial,
                &mut workspace[1..],
                &mut bytes
            )),
            MemoryTooSmall
        );
        assert_eq!(
            kind(trainer.train(
                &data.examples(),
                &mut Serial,
                &mut workspace,
                &mut bytes[1..]
            )),
            OutputTooSmall
        );
        assert_eq!(
            kind(trainer.train(
                &data.select(0..19).examples(),
                &mut Serial,
                &mut workspace,
                &mut bytes
            )),
            ShapeMismatch
        );
        assert!(bytes.iter().all(|&byte| byte == 7));

        let model = trainer
            .train(&data.examples(), &mut Serial, &mut workspace, &mut bytes)
            .unwrap();
        let (mut workspace, mut scores) = (vec![0; model.workspace_size(1)], [7.0; 40]);
        let narrow = Features::dense(&[0.0; 40], 2).unwrap();
        assert_eq!(
            kind(model.predict(&narrow, &mut workspace, &mut scores, &mut [])),
            FeaturesDiffer
        );
        assert_eq!(
            kind(model.predict(&data.dense(), &mut workspace[1..], &mut scores, &mut [])),
            MemoryTooSmall
        );
        assert_eq!(
            kind(model.predict(&data.dense(), &mut workspace, &mut scores, &mut [0; 39])),
            ShapeMismatch
        );
        assert_eq!(
            kind(model.predict(&data.dense(), &mut workspace, &mut scores[1..], &mut [])),
            ShapeMismatch
        );
        assert_eq!(scores, [7.0; 40]);
        model
            .predict(&data.dense().slice(0..0), &mut workspace, &mut [], &mut [])
            .unwrap();
    }
}

/// `predict` checks that scores are finite. It would hide a NaN as the lowest one, hence the bound.
fn works(options: &Options, data: &Data) -> Vec<u8> {
    let [dense, _] = [data.examples(), data.sparse().examples()].map(|examples| {
        let (scores, predictions) = predict(&train(options, &examples), &data.dense());
        assert!(scores.iter().all(|score| score.abs() < 1e3), "{options:?}");
        predictions
    });
    dense
}

#[test]
fn degenerate_data_simply_works() {
    let changes: [fn(&mut Data); 7] = [
        |data| {
            data.values
                .iter_mut()
                .step_by(4)
                .for_each(|value| *value = 3.0)
        },
        |data| data.values.fill(2.5),
        |data| data.values.fill(0.0),
        |data| data.values[..4].fill(0.0),
        |data| *data = data.select((0..24).map(|row| row % 3)),
        |data| data.truth[..6].copy_from_slice(&[0, 0, 0, 1, 1, 1]),
        |data| data.values.iter_mut().for_each(|value| *value *= 1e-42),
    ];
    for options in variants() {
        for change in changes {
            let mut data = Data::generated(24, 4, 3, 2);
            change(&mut data);
            works(&options, &data);
        }
        for cell in [0, 1] {
            let mut data = Data::generated(24, 4, 3, 2);
            data.truth.fill(cell);
            assert_eq!(works(&options, &data), data.truth, "{options:?}");
        }
        let mut data = Data::generated(24, 4, 3, 2);
        data.truth.iter_mut().step_by(3).for_each(|cell| *cell = 0);
        assert!(
            works(&options, &data)
                .iter()
                .step_by(3)
                .all(|&cell| cell == 0),
            "{options:?}"
        );

        works(&options, &Data::generated(24, 1, 1, 3));
        if options.learner != Learner::MlKnn {
            works(&options, &Data::generated(1, 4, 3, 4));
            works(&options, &Data::generated(2, 4, 3, 4));
        }
    }
}

#[test]
fn extreme_features_give_finite_scores_or_an_error() {
    let ordinary = Data::generated(24, 4, 3, 5);
    let mut extreme = ordinary.clone();
    extreme.values[..8].copy_from_slice(&[
        f32::MAX,
        f32::MIN,
        1e30,
        1e-40,
        f32::MIN,
        f32::MAX,
        0.0,
        1e20,
    ]);
    for mut options in variants() {
        predict(&train(&options, &ordinary.examples()), &extreme.dense());
        works(&options, &extreme);
        options.scaling = Scaling::None;
        for examples in [extreme.examples(), extreme.sparse().examples()] {
            match try_train(&options, &examples, &mut Serial) {
                Ok(model) => drop(predict(&model, &extreme.dense())),
                Err(error) => {
                    assert_eq!(error.kind(), IllConditioned);
                    assert!(matches!(options.learner, Learner::RankSvm | Learner::Ridge));
                }
            }
        }
    }
}

#[test]
fn smlc_neither_overflows_nor_vanishes() {
    let data = Data {
        values: vec![0.0, 100.0, 200.0],
        truth: vec![1, 0, 0, 1, 1, 1],
        features: 1,
        labels: 2,
    };
    for learner in [Learner::Smlc, Learner::SmlcPoly] {
        let options = options(learner, |o| {
            (o.scaling, o.gamma, o.degree) = (Scaling::None, Some(16.0), Some(200))
        });
        let far = Features::dense(&[1000.0], 1).unwrap();
        assert_eq!(
            predict(&train(&options, &data.examples()), &far).0,
            [1.0, 1.0]
        );
    }
}

#[test]
fn a_narrow_predictor_gives_the_same_bits_or_refuses() {
    let data = Data::generated(20, 3, 2, 1);
    for options in variants() {
        let bytes = train(&options, &data.examples());
        let model = Model::open(&bytes).unwrap();
        type Predictor<'a> =
            fn(&Model<'a>, &Features, &mut [u8], &mut [f32], &mut [u8]) -> Result<()>;
        let predictors: [(Predictor, _); 2] = [
            (
                Model::predict_prototypes,
                options.learner == Learner::Prototypes,
            ),
            (Model::predict_linear, model.info().kernel == Kernel::Linear),
        ];
        for (predictor, serves) in predictors {
            let (mut workspace, mut outputs) = (
                vec![0; model.workspace_size(1)],
                (vec![7.0; 40], vec![7; 40]),
            );
            let outcome = predictor(
                &model,
                &data.dense(),
                &mut workspace,
                &mut outputs.0,
                &mut outputs.1,
            );
            if serves {
                assert_eq!((outcome, outputs), (Ok(()), predict(&bytes, &data.dense())));
            } else {
                assert_eq!(
                    (kind(outcome), outputs),
                    (WrongPredictor, (vec![7.0; 40], vec![7; 40]))
                );
            }
        }
    }
}
