// Every family and its metrics. `config` reads the ids and names, `metrics` the columns after `=>`,
// and `build.rs` makes the header's constants.
//
// A family's line says when it is built and which module computes it. A metric's line says which
// way it improves, what it is read at, and what its module calls it. Snapshots store the families'
// totals in this order, so a new family goes last.
families! {
    /// Hamming loss, one-error, coverage, ranking loss and average precision.
    Five = 1, "five" if (true) => five {
        /// The share of cells where prediction and truth differ.
        HammingLoss = 1, "hamming_loss", Lower, None => HammingLoss;
        /// The share of rows whose top label is irrelevant.
        OneError = 2, "one_error", Lower, None => OneError;
        /// How many steps down the ranking the last relevant label lies.
        Coverage = 3, "coverage", Lower, None => Coverage;
        /// The share of relevant-irrelevant pairs that a row orders wrongly.
        RankingLoss = 4, "ranking_loss", Lower, None => RankingLoss;
        /// The precision at each relevant label's rank, averaged within the row.
        AveragePrecision = 5, "average_precision", Higher, None => AveragePrecision;
    }

    /// Precision, recall and their kin, with each label's confusion counts.
    Sets = 2, "sets" if (cfg!(feature = "counts")) => sets {
        /// The share of rows whose predicted set is exactly right.
        SubsetAccuracy = 50, "subset_accuracy", Higher, None => SubsetAccuracy;
        /// One label's true positives, by weight where rows have weights.
        LabelTruePositives = 51, "label_true_positives", Higher, Label => Count(TruePositives);
        /// One label's false positives, by weight where rows have weights.
        LabelFalsePositives = 52, "label_false_positives", Lower, Label => Count(FalsePositives);
        /// One label's false negatives, by weight where rows have weights.
        LabelFalseNegatives = 53, "label_false_negatives", Lower, Label => Count(FalseNegatives);
        /// One label's true negatives, by weight where rows have weights.
        LabelTrueNegatives = 54, "label_true_negatives", Higher, Label => Count(TrueNegatives);

        /// Precision of each row, averaged over rows.
        SamplesPrecision = 100, "samples_precision", Higher, None => Samples(Precision);
        /// Recall of each row, averaged over rows.
        SamplesRecall = 101, "samples_recall", Higher, None => Samples(Recall);
        /// F1 of each row, averaged over rows.
        SamplesF1 = 102, "samples_f1", Higher, None => Samples(F1);
        /// F-beta of each row, averaged over rows.
        SamplesFbeta = 103, "samples_fbeta", Higher, None => Samples(Fbeta);
        /// Jaccard index of each row, averaged over rows.
        SamplesJaccard = 104, "samples_jaccard", Higher, None => Samples(Jaccard);
        /// Specificity of each row, averaged over rows.
        SamplesSpecificity = 105, "samples_specificity", Higher, None => Samples(Specificity);

        /// Precision of all cells together.
        MicroPrecision = 120, "micro_precision", Higher, None => Labels(Micro, Precision);
        /// Recall of all cells together.
        MicroRecall = 121, "micro_recall", Higher, None => Labels(Micro, Recall);
        /// F1 of all cells together.
        MicroF1 = 122, "micro_f1", Higher, None => Labels(Micro, F1);
        /// F-beta of all cells together.
        MicroFbeta = 123, "micro_fbeta", Higher, None => Labels(Micro, Fbeta);
        /// Jaccard index of all cells together.
        MicroJaccard = 124, "micro_jaccard", Higher, None => Labels(Micro, Jaccard);
        /// Specificity of all cells together.
        MicroSpecificity = 125, "micro_specificity", Higher, None => Labels(Micro, Specificity);
        /// Matthews correlation of all cells together.
        MicroMcc = 126, "micro_mcc", Higher, None => Labels(Micro, Mcc);
        /// Balanced accuracy of all cells together.
        MicroBalancedAccuracy = 127, "micro_balanced_accuracy", Higher, None => Labels(Micro, BalancedAccuracy);

        /// Precision of each label, averaged over labels.
        MacroPrecision = 140, "macro_precision", Higher, None => Labels(Macro, Precision);
        /// Recall of each label, averaged over labels.
        MacroRecall = 141, "macro_recall", Higher, None => Labels(Macro, Recall);
        /// F1 of each label, averaged over labels.
        MacroF1 = 142, "macro_f1", Higher, None => Labels(Macro, F1);
        /// F-beta of each label, averaged over labels.
        MacroFbeta = 143, "macro_fbeta", Higher, None => Labels(Macro, Fbeta);
        /// Jaccard index of each label, averaged over labels.
        MacroJaccard = 144, "macro_jaccard", Higher, None => Labels(Macro, Jaccard);
        /// Specificity of each label, averaged over labels.
        MacroSpecificity = 145, "macro_specificity", Higher, None => Labels(Macro, Specificity);
        /// Matthews correlation of each label, averaged over labels.
        MacroMcc = 146, "macro_mcc", Higher, None => Labels(Macro, Mcc);
        /// Balanced accuracy of each label, averaged over labels.
        MacroBalancedAccuracy = 147, "macro_balanced_accuracy", Higher, None => Labels(Macro, BalancedAccuracy);
        /// The harmonic mean of macro precision and macro recall.
        MacroF1OfMeans = 148, "macro_f1_of_means", Higher, None => F1OfMeans;

        /// Precision of each label, averaged by support.
        WeightedPrecision = 160, "weighted_precision", Higher, None => Labels(Weighted, Precision);
        /// Recall of each label, averaged by support.
        WeightedRecall = 161, "weighted_recall", Higher, None => Labels(Weighted, Recall);
        /// F1 of each label, averaged by support.
        WeightedF1 = 162, "weighted_f1", Higher, None => Labels(Weighted, F1);
        /// F-beta of each label, averaged by support.
        WeightedFbeta = 163, "weighted_fbeta", Higher, None => Labels(Weighted, Fbeta);
        /// Jaccard index of each label, averaged by support.
        WeightedJaccard = 164, "weighted_jaccard", Higher, None => Labels(Weighted, Jaccard);
        /// Specificity of each label, averaged by support.
        WeightedSpecificity = 165, "weighted_specificity", Higher, None => Labels(Weighted, Specificity);

        /// Precision of one label.
        LabelPrecision = 180, "label_precision", Higher, Label => Labels(Label, Precision);
        /// Recall of one label.
        LabelRecall = 181, "label_recall", Higher, Label => Labels(Label, Recall);
        /// F1 of one label.
        LabelF1 = 182, "label_f1", Higher, Label => Labels(Label, F1);
        /// F-beta of one label.
        LabelFbeta = 183, "label_fbeta", Higher, Label => Labels(Label, Fbeta);
        /// Jaccard index of one label.
        LabelJaccard = 184, "label_jaccard", Higher, Label => Labels(Label, Jaccard);
        /// Specificity of one label.
        LabelSpecificity = 185, "label_specificity", Higher, Label => Labels(Label, Specificity);
        /// Matthews correlation of one label.
        LabelMcc = 186, "label_mcc", Higher, Label => Labels(Label, Mcc);
        /// Balanced accuracy of one label.
        LabelBalancedAccuracy = 187, "label_balanced_accuracy", Higher, Label => Labels(Label, BalancedAccuracy);
    }

    /// The ranking metrics beyond the five.
    Ranking = 4, "ranking" if (cfg!(feature = "ranking")) => ranking {
        /// The share of rows with a wrongly ordered pair.
        IsError = 10, "is_error", Lower, None => IsError;
        /// The number of wrongly ordered pairs in a row.
        ErrorSetSize = 11, "error_set_size", Lower, None => ErrorSetSize;
        /// Average precision in which every relevant cell weighs the same (lwlrap).
        LabelWeightedAveragePrecision = 12, "label_weighted_average_precision", Higher, None => LabelWeightedPrecision;
        /// The share of pairs that a row orders rightly, with a tie as half.
        SamplesRocAuc = 13, "samples_roc_auc", Higher, None => SamplesRocAuc;
    }

    /// Metrics of the k best-scored labels.
    TopK = 8, "top-k" if (cfg!(feature = "top-k")) => top_k {
        /// The relevant labels in the top k, over k.
        PrecisionAtK = 20, "precision_at_k", Higher, Cutoff => Precision;
        /// The share of relevant labels that are in the top k.
        RecallAtK = 21, "recall_at_k", Higher, Cutoff => Recall;
        /// The discounted gain of the top k, over the best possible.
        NdcgAtK = 22, "ndcg_at_k", Higher, Cutoff => Ndcg;
        /// The share of rows with a relevant label in the top k.
        HitAtK = 23, "hit_at_k", Higher, Cutoff => Hit;
        /// The relevant labels in the top k, over the most there could be.
        RPrecisionAtK = 24, "r_precision_at_k", Higher, Cutoff => RPrecision;
        /// Precision at k with each hit divided by its propensity, over the best possible.
        PspAtK = 25, "psp_at_k", Higher, Cutoff => Psp;
        /// nDCG at k with each hit divided by its propensity, over the best possible.
        PsndcgAtK = 26, "psndcg_at_k", Higher, Cutoff => Psndcg;
    }

    /// Log loss and Brier score.
    Probabilities = 32, "probabilities" if (cfg!(feature = "probabilities")) => probabilities {
        /// The negative log-likelihood of a cell.
        LogLoss = 40, "log_loss", Lower, None => LogLoss;
        /// The squared error of a cell.
        Brier = 41, "brier", Lower, None => Brier;
    }

    /// ROC AUC and average precision of each label over the rows.
    Curves = 16, "curves" if (cfg!(feature = "curves")) => curves {
        /// Area under the ROC curve of all cells together.
        MicroRocAuc = 200, "micro_roc_auc", Higher, None => (Micro, RocAuc);
        /// Area under the precision-recall steps of all cells together.
        MicroAp = 201, "micro_ap", Higher, None => (Micro, Ap);
        /// Area under the ROC curve of each label, averaged over labels.
        MacroRocAuc = 210, "macro_roc_auc", Higher, None => (Macro, RocAuc);
        /// Area under the precision-recall steps of each label, averaged over labels.
        MacroAp = 211, "macro_ap", Higher, None => (Macro, Ap);
        /// The gap between two unit normal distributions that would give the macro ROC AUC.
        DPrime = 212, "d_prime", Higher, None => (Macro, DPrime);
        /// Area under the ROC curve of each label, averaged by support.
        WeightedRocAuc = 220, "weighted_roc_auc", Higher, None => (Weighted, RocAuc);
        /// Area under the precision-recall steps of each label, averaged by support.
        WeightedAp = 221, "weighted_ap", Higher, None => (Weighted, Ap);
        /// Area under the ROC curve of one label.
        LabelRocAuc = 230, "label_roc_auc", Higher, Label => (Label, RocAuc);
        /// Area under the precision-recall steps of one label.
        LabelAp = 231, "label_ap", Higher, Label => (Label, Ap);
    }

    /// The standard error of every enabled metric that is a mean over rows.
    StandardErrors = 64, "standard-errors" if (cfg!(feature = "standard-errors"))

    /// How far probabilities are from the frequencies that they stand for.
    Calibration = 128, "calibration" if (cfg!(feature = "calibration")) => calibration {
        /// The gap between relevant cells and summed probabilities in each of 15 bins, for each cell.
        CalibrationError = 42, "calibration_error", Lower, None => Error;
    }
}
