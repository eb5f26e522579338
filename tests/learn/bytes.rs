//! The stored format: fixtures of each version, and damaged models.

use labelmeter::ErrorKind::*;
use labelmeter::learn::*;

use crate::support::*;

/// Generated without a random number generator, whose stream could change.
fn fixture_data(rows: std::ops::Range<usize>) -> Data {
    let cell = |row: usize, column: usize| {
        ((row * 7 + column * 3 + row * row * column) % 11).saturating_sub(3) as f32 / 3.0
    };
    let values: Vec<f32> = rows
        .flat_map(|row| (0..4).map(move |column| cell(row, column) * (1.0 + row as f32 / 16.0)))
        .collect();
    let truth = values
        .chunks(4)
        .flat_map(|row| [row[0] > 1.0, row[1] > row[2], row[3] < 0.5])
        .map(u8::from)
        .collect();
    Data {
        values,
        truth,
        features: 4,
        labels: 3,
    }
}

/// Each variant's dense and sparse model, each followed by its scores and predictions.
fn fixture(variants: &[Options], training: &Data) -> Vec<u8> {
    let test = fixture_data(18..22);
    let mut bytes = vec![];
    for options in variants {
        for examples in [training.examples(), training.sparse().examples()] {
            let model = train(options, &examples);
            bytes.extend([model.clone(), outputs(&model, &test)].concat());
        }
    }
    bytes
}

fn outputs(model: &[u8], test: &Data) -> Vec<u8> {
    let (scores, predictions) = predict(model, &test.dense());
    scores
        .iter()
        .flat_map(|score| score.to_le_bytes())
        .chain(predictions)
        .collect()
}

const VERSION_1: &[u8] = include_bytes!("../fixtures/models-v1.bin");
const VERSION_2: &[u8] = include_bytes!("../fixtures/models-v2.bin");

/// The models of a fixture, with what they predicted.
fn stored_models(mut rest: &[u8]) -> Vec<(&[u8], &[u8])> {
    let mut models = vec![];
    while !rest.is_empty() {
        let size = Model::open(rest).unwrap().as_bytes().len();
        models.push((
            rest.split_off(..size).unwrap(),
            rest.split_off(..4 * 3 * 5).unwrap(),
        ));
    }
    models
}

#[test]
fn stored_models_predict_the_same_bits() {
    for (fixture, count) in [(VERSION_1, 28), (VERSION_2, 12)] {
        let models = stored_models(fixture);
        assert_eq!(models.len(), count);
        for (model, expected) in models {
            assert_eq!(outputs(model, &fixture_data(18..22)), expected);
        }
    }
}

#[test]
fn a_model_has_the_oldest_version_that_describes_it() {
    let versions = stored_models(VERSION_2)
        .into_iter()
        .map(|(model, _)| model[4]);
    assert!(versions.eq([2, 2, 2, 2, 2, 2, 2, 2, 1, 2, 1, 2]));
}

/// A change to training that moves a bit is fine if it is meant: give this test a file of its own.
#[test]
fn training_gives_the_same_bytes_on_every_cpu() {
    let (variants, mut data) = (variants(), fixture_data(0..18));
    assert!(fixture(&variants[..14], &data) == VERSION_1);
    let later_learners = fixture(&variants[14..18], &data);
    data.values
        .iter_mut()
        .step_by(4)
        .for_each(|far| *far += 100.0);
    let far_features = fixture(&[Learner::Smlc, Learner::MlKnn].map(Options::new), &data);
    assert!([later_learners, far_features].concat() == VERSION_2);
}

#[test]
fn damage_is_named() {
    for (model, _) in stored_models(&[VERSION_1, VERSION_2].concat()) {
        let refusal = |bytes: &[u8]| Model::open(bytes).unwrap_err().kind();
        for position in 0..model.len() {
            assert_eq!(refusal(&model[..position]), Truncated);
            let mut damaged = model.to_vec();
            damaged[position] ^= 2 << (position % 7);
            let kind = refusal(&damaged);
            match position {
                0..4 => assert_eq!(kind, WrongFormat),
                4..8 => assert_eq!(kind, NewerVersion),
                8..80 => assert!(matches!(kind, Corrupted | Truncated | SizeOverflow)),
                _ => assert_eq!(kind, Corrupted),
            }
        }
    }
}

/// Writes a valid checksum wherever the header says that the model ends, if it says.
fn repair(bytes: &mut [u8]) -> Option<()> {
    let mut crc = !0_u32;
    let mut checksums = vec![];
    for (position, &byte) in bytes.iter().enumerate() {
        if position % 4 == 0 {
            checksums.push(!crc);
        }
        crc = (0..8).fold(crc ^ u32::from(byte), |crc, _| {
            (crc >> 1) ^ (0xedb8_8320 * (crc & 1))
        });
    }
    let is_short = |words: usize| {
        Model::open(&bytes[..4 * words + 4]).is_err_and(|error| error.kind() == Truncated)
    };
    let end = (0..bytes.len() / 4)
        .collect::<Vec<_>>()
        .partition_point(|&words| is_short(words));
    bytes
        .get_mut(4 * end..4 * end + 4)?
        .copy_from_slice(&checksums[end].to_le_bytes());
    Some(())
}

/// `LABELMETER_FUZZ_ROUNDS` makes it run longer.
#[test]
fn mutants_with_a_valid_checksum_are_refused_or_predict() {
    let rounds =
        std::env::var("LABELMETER_FUZZ_ROUNDS").map_or(10_000, |rounds| rounds.parse().unwrap());
    let fixtures = [VERSION_1, VERSION_2].concat();
    let models = stored_models(&fixtures);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..rounds {
        let mut bytes = [rng.choice(&models).unwrap().0, &[0; 256]].concat();
        for _ in 0..rng.usize(1..4) {
            let reach = if rng.bool() { 20 } else { bytes.len() / 4 };
            let word = &mut bytes.as_chunks_mut::<4>().0[rng.usize(2..reach)];
            let old = u32::from_le_bytes(*word);
            let odd = [
                0,
                u32::MAX,
                i32::MAX as u32,
                1 << 24,
                f32::NAN.to_bits(),
                f32::INFINITY.to_bits(),
                f32::MIN.to_bits(),
            ];
            let values = [
                old ^ 1 << rng.u32(..32),
                old.wrapping_add_signed(rng.i32(-2..3)),
                rng.u32(..40),
                rng.u32(..),
                rng.choice(odd).unwrap(),
            ];
            *word = rng.choice(values).unwrap().to_le_bytes();
        }
        repair(&mut bytes);
        let Ok(model) = Model::open(&bytes) else {
            continue;
        };
        accepted += 1;
        // The prior has no bytes for each feature, so it can claim any number of them.
        let (features, labels) = (model.info().features, model.info().labels);
        if features > 10_000 {
            continue;
        }
        let data = Data::generated(3, features, labels, 0);
        predict(&bytes, &data.dense());
        predict(&bytes, &data.sparse().features());
        if let Ok(size) = model.size_with(&data.examples()) {
            let mut workspace = vec![0; model.workspace_size(1)];
            bytes.resize(size, 0);
            Model::add(&mut bytes, &data.examples(), &mut workspace).unwrap();
            predict(&bytes, &data.dense());
        }
    }
    assert!(accepted > rounds / 4 && accepted < rounds, "{accepted}");
}
