//! Opens the files of an evaluation, and checks that they go together.

use labelmeter::{MAX_LABELS, ScoreType, WeightRange};

use super::{
    blocks::Blocks,
    cell::Role,
    columns::Kind,
    decoder::{Decoder, Format},
    detector::Expected,
    matrix::{Matrix, Request},
    options::{ReadOptions, TextForm},
    paired::{Paired, keep_ids},
    pairing::{note_text_columns, own_names, select_by_name},
    source::Source,
    values::Numbers,
};
use crate::failure::{Failure, Result, counted, note};

/// The files of an evaluation, and how to read them.
pub struct Files<'a> {
    pub truth: (Source, TextForm),
    /// Scores or predictions.
    pub output: (Source, TextForm),
    pub has_scores: bool,
    /// Is read twice.
    pub weights: Option<Source>,
    /// The content of `--labels`.
    pub names: Option<Vec<String>>,
    /// What the scores are, where the file cannot say.
    pub score_type: Option<ScoreType>,
    pub by_position: bool,
    pub options: &'a ReadOptions,
}

impl Files<'_> {
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        [&self.truth.0, &self.output.0]
            .into_iter()
            .chain(&self.weights)
    }

    pub fn open(&self) -> Result<(Paired, Blocks)> {
        let stated = self.options.label_count.map(|count| count as usize);
        self.open_with(stated)
    }

    fn open_with(&self, stated: Option<usize>) -> Result<(Paired, Blocks)> {
        let listed = self.names.as_deref();
        let request = |role, form| Request {
            role,
            form,
            options: self.options,
            names: listed,
            bfloat16: self.score_type == Some(ScoreType::Bf16),
        };
        let list_name = self
            .options
            .labels
            .as_ref()
            .map(|path| path.display().to_string());
        let mut truth = Matrix::open(
            &self.truth.0,
            request(Role::Truth, self.truth.1),
            &Expected::default(),
        )?;
        let mut names = own_names(&truth.decoder);
        let mut origin = truth.decoder.file.clone();
        if let Some((listed, list_name)) = listed.zip(list_name)
            && !matches!(truth.decoder.format, Format::Arff(_))
        {
            if names.is_some() {
                select_by_name(&mut truth.decoder, listed, &list_name, true)?;
            }
            (names, origin) = (Some(listed.into()), list_name);
        }

        let ids = truth.decoder.places(Kind::Id).into_iter();
        let mut expected = Expected {
            names: names.as_deref(),
            labels: truth.decoder.labels,
            ids: ids
                .map(|place| truth.decoder.columns[place].name.as_str())
                .collect(),
            starts_with_0_1: matches!(&truth.decoder.format, Format::Table(layout) if layout.starts_with_0_1),
        };
        let mut output = Matrix::open(
            &self.output.0,
            request(self.output_role(), self.output.1),
            &expected,
        )?;
        (expected.names, expected.labels) = (None, Some(1));
        let (mut weights, mut weight_range) = (None, WeightRange::default());
        if let Some(source) = &self.weights {
            weight_range = range_of(open_weights(source, self.options, &expected)?)?;
            weights = Some(open_weights(source, self.options, &expected)?);
        }
        match &names {
            Some(names) if output.decoder.has_names() && !self.by_position => {
                select_by_name(&mut output.decoder, names, &origin, listed.is_some())?;
            }
            Some(_) => {}
            None => names = own_names(&output.decoder),
        }

        let counts = [
            (truth.decoder.labels, truth.decoder.file.as_str()),
            (output.decoder.labels, &output.decoder.file),
            (names.as_ref().map(Vec::len), &origin),
            (stated, "--label-count"),
        ];
        let Some(labels) = common_label_count(counts)? else {
            let labels = self.highest_label([truth, output])?;
            return self.open_with(Some(labels));
        };
        let score_type = self.score_type_of(&output.decoder)?;
        let matrices = [truth, output].into_iter().chain(weights);
        let (readers, mut decoders): (Vec<_>, Vec<_>) =
            matrices.map(|it| (it.reader, it.decoder)).unzip();
        decoders[..2]
            .iter_mut()
            .for_each(|decoder| decoder.labels = Some(labels));
        decoders.iter().for_each(note_text_columns);
        let id_checks = keep_ids(&mut decoders);
        let blocks = Blocks::new(readers, &decoders, labels);
        Ok((
            Paired {
                labels,
                names,
                score_type,
                weight_range,
                decoders,
                id_checks,
            },
            blocks,
        ))
    }

    fn output_role(&self) -> Role {
        match self.score_type {
            _ if !self.has_scores => Role::Predictions,
            Some(ScoreType::I8) => Role::Quantized(i8::MIN.into(), i8::MAX.into()),
            Some(ScoreType::U8) => Role::Quantized(0, u8::MAX.into()),
            Some(ScoreType::I16) => Role::Quantized(i16::MIN, i16::MAX),
            _ => Role::Scores,
        }
    }

    fn score_type_of(&self, decoder: &Decoder) -> Result<Option<ScoreType>> {
        let own = match &decoder.format {
            Format::Npy(array) => array.score_type(),
            _ => ScoreType::F64,
        };
        let wanted = self.score_type.unwrap_or(own);
        if wanted != own
            && (own != ScoreType::F64 || matches!(wanted, ScoreType::F16 | ScoreType::Bf16))
        {
            return Err(Failure::in_file(
                &decoder.file,
                format!("its scores are {own}, and cannot be read as {wanted}"),
            ));
        }
        Ok(self.has_scores.then_some(wanted))
    }

    /// Reads lists through, to learn how many labels they have at least.
    fn highest_label(&self, matrices: [Matrix; 2]) -> Result<usize> {
        if let Some(pipe) = self.sources().find(|source| source.size().is_none()) {
            return Err(pipe.failure("nothing states the number of labels; pass --label-count"));
        }
        let mut labels = 1;
        for mut matrix in matrices {
            matrix.for_each_chunk(|_, cells| {
                let listed = cells.lists.iter().flat_map(|lists| &lists.labels);
                labels = listed.fold(labels, |most, &label| most.max(label as usize + 1));
            })?;
        }
        note(format!(
            "nothing states the number of labels, so the highest index makes it {labels}; if there are more, pass --label-count"
        ));
        Ok(labels)
    }
}

fn open_weights(source: &Source, options: &ReadOptions, expected: &Expected) -> Result<Matrix> {
    let request = Request {
        role: Role::Weights,
        form: TextForm::Table,
        options,
        names: None,
        bfloat16: false,
    };
    let matrix = Matrix::open(source, request, expected)?;
    match matrix.decoder.labels {
        Some(1) => Ok(matrix),
        columns => Err(source.failure(format!(
            "expected one column of weights, found {}; leave one out with --ignore-column, or pass --decimal comma",
            columns.unwrap_or(0)
        ))),
    }
}

fn range_of(mut weights: Matrix) -> Result<WeightRange> {
    let mut range = WeightRange::default();
    weights.for_each_chunk(|_, cells| {
        if let Numbers::F64(weights) = cells.values {
            range = range.join(WeightRange::of(&weights));
        }
    })?;
    Ok(range)
}

fn common_label_count(counts: [(Option<usize>, &str); 4]) -> Result<Option<usize>> {
    let mut known = counts
        .into_iter()
        .filter_map(|(count, origin)| Some((count?, origin)));
    let Some((labels, origin)) = known.next() else {
        return Ok(None);
    };
    if !(1..=MAX_LABELS).contains(&labels) {
        return Err(Failure::in_file(
            origin,
            format!("expected 1 to 2^24 labels, found {labels}"),
        ));
    }
    match known.find(|&(count, _)| count != labels) {
        Some((count, other)) => {
            let hint = if labels == 1 {
                "; if it lists indices, pass --truth-format lists"
            } else {
                ""
            };
            Err(Failure::Data(format!(
                "{origin} has {}, but {other} has {count}{hint}",
                counted(labels, "label")
            )))
        }
        None => Ok(Some(labels)),
    }
}
