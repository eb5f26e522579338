ids! {
    /// A method that learns to predict label sets.
    pub enum Learner as "LEARNER" {
        /// Similarity-based multi-label classification, by default with the RBF similarity.
        Smlc = 0, "smlc";
        /// SMLC with the polynomial similarity, as in its paper.
        SmlcPoly = 1, "smlc-poly";
        /// ML-kNN: Bayes' rule on the labels of the nearest neighbours.
        MlKnn = 2, "mlknn";
        /// Rank-SVM: a margin between each relevant and each irrelevant label.
        RankSvm = 3, "ranksvm";
        /// Kernel ridge regression on the labels.
        Ridge = 4, "ridge";
        /// The training rows' label frequencies, whatever the features: a baseline.
        Prior = 5, "prior";
        /// Similarity to a few learned centres, in a model of a size that the caller gives.
        Prototypes = 6, "prototypes";
        /// Binary relevance: a logistic regression for each label.
        Logistic = 7, "logistic";
    }

    /// How similar two scaled rows x and z are.
    pub enum Kernel as "KERNEL" {
        /// RBF for SMLC and Rank-SVM, Laplacian for kernel ridge.
        Default = 0, "default";
        /// The dot product of x and z. The model keeps one weight vector per label, and no rows.
        Linear = 1, "linear";
        /// The dot product plus coef0, to the power of the degree.
        Polynomial = 2, "polynomial";
        /// exp(-gamma * squared Euclidean distance).
        Rbf = 3, "rbf";
        /// exp(-gamma * Manhattan distance / its mean over the training rows).
        Laplacian = 4, "laplacian";
    }

    /// How features are scaled. The model does it, with statistics of its training rows.
    pub enum Scaling as "SCALING" {
        /// Min-max for ML-kNN, unit for the rest.
        Default = 0, "default";
        /// Features are used as they are.
        None = 1, "none";
        /// Each feature's training range becomes 0 to 1.
        MinMax = 2, "min-max";
        /// Min-max, then the training mean is subtracted, then each row gets length 1.
        Unit = 3, "unit";
    }

    /// How a row's scores become a set of labels.
    pub enum Rule as "RULE" {
        /// The learned threshold for SMLC and Rank-SVM, one half for the rest.
        Default = 0, "default";
        /// Labels that score above a learned linear function of the row's scores.
        Threshold = 1, "threshold";
        /// The top m labels, where training rows with m labels have the most similarity in total.
        SetSize = 2, "set-size";
        /// Labels that score above one half.
        Half = 3, "half";
    }

    /// A number that describes a model. One that does not apply to its learner is 0.
    pub enum ModelProperty as "MODEL" {
        /// The bytes in the model.
        Size = 0, "size";
        /// The id of its learner.
        Learner = 1, "learner";
        /// The id of its kernel.
        Kernel = 2, "kernel";
        /// The id of its scaling.
        Scaling = 3, "scaling";
        /// The id of its decision rule.
        Rule = 4, "rule";
        /// The examples that it has learned from.
        Rows = 5, "rows";
        /// The features in a row.
        Features = 6, "features";
        /// The labels that it scores.
        Labels = 7, "labels";
        /// ML-kNN's k.
        Neighbours = 8, "neighbours";
        /// Of the RBF or Laplacian kernel, as tuned.
        Gamma = 9, "gamma";
        /// Of the polynomial kernel, as tuned.
        Degree = 10, "degree";
        /// Of the polynomial kernel.
        Coef0 = 11, "coef0";
        /// The penalty of kernel ridge, prototypes or logistic regression, as tuned.
        Lambda = 12, "lambda";
        /// 0 if Rank-SVM or logistic regression reached its epoch limit first, and otherwise 1.
        Converged = 13, "converged";
        /// Rank-SVM's passes over the rows, or the Newton steps of logistic regression.
        Epochs = 14, "epochs";
        /// The value of Rank-SVM's primal objective.
        Objective = 15, "objective";
        /// At most this share of that objective could still be removed.
        DualityGap = 16, "duality_gap";
        /// The centres of a prototypes model.
        Centres = 17, "centres";
    }
}
