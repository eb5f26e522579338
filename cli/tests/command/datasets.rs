//! Features and labels together.

use labelmeter_cli::read::{
    dataset::{Dataset, Purpose},
    format::arff::Type,
    options::ReadOptions,
};

use crate::{lists_and_arff::LABELS, support::*};

fn read(content: &str, label_count: Option<u32>) -> Dataset {
    let options = ReadOptions {
        label_count,
        ..ReadOptions::default()
    };
    let folder = Folder::new().with("data", content);
    Dataset::read(&folder.path("data"), &options, Purpose::Training).unwrap()
}

#[test]
fn arff_and_csv_give_nominal_and_missing_features() {
    let arff = format!(
        "@relation 'a: -C -3'\n@attribute fur {{red,'dark grey'}}\n@attribute size real\n{LABELS}@data\n"
    );
    let rows = "red,0.5,1,0,1\n\"dark grey\",?,0,1,0\nred,0,0,0,0\n";
    for set in [
        read(&format!("{arff}{rows}"), None),
        read(
            &format!("{arff}{{1 0.5,2 1,4 1}}\n{{0 'dark grey',1 ?,3 1}}\n{{}}\n"),
            None,
        ),
        read(&format!("fur,size,cat,dog,owl\n{rows}"), Some(3)),
    ] {
        assert_eq!(
            set.features[0].kind,
            Type::Nominal(vec!["red".into(), "dark grey".into()])
        );
        assert_eq!(
            format!("{:?}", set.rows),
            "[[(1, 0.5)], [(0, 1.0), (1, NaN)], []]"
        );
        assert_eq!(set.label_names, ["cat", "dog", "owl"]);
        assert_eq!(set.relevant, [vec![0, 2], vec![1], vec![]]);
    }
}

#[test]
fn libsvm_gives_sparse_features() {
    let set = read("2,0 4:0.5 1:2\n 3:1\n", None);
    assert_eq!((set.features.len(), set.label_names.len()), (5, 3));
    assert_eq!(set.rows, [vec![(1, 2.0), (4, 0.5)], vec![(3, 1.0)]]);
    assert_eq!(set.relevant, [vec![0, 2], vec![]]);
}
