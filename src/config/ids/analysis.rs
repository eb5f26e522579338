ids! {
    /// What the interval of a difference says of model B beside model A.
    pub enum Verdict as "VERDICT" {
        /// The interval holds 0, so these rows do not tell the models apart.
        Unclear = 0, "unclear";
        /// The values are equal, and stay so without any one group.
        Same = 1, "same";
        /// The whole interval lies on the better side of 0.
        Better = 2, "better";
        /// The whole interval lies on the worse side of 0.
        Worse = 3, "worse";
    }

    /// A metric of the true and the predicted sets, once both have gained all their ancestors.
    pub enum HierarchicalMetric as "HIERARCHICAL" {
        /// Precision of all nodes together.
        Precision = 1, "precision";
        /// Recall of all nodes together.
        Recall = 2, "recall";
        /// F1 of all nodes together.
        F1 = 3, "f1";
        /// The mean number of wrong nodes in a row whose ancestors are all right.
        Loss = 4, "loss";
    }
}
