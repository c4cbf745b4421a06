//! The grammar of specs, and its messages.

use driftlearn::{Build, Classifier, Context, DetectorSpec, Error, ModelSpec, Source, StreamSpec};

fn model(text: &str) -> ModelSpec {
    text.parse().unwrap()
}

#[test]
fn spelling_and_defaults_do_not_change_a_spec() {
    assert_eq!(model(" GRF: fields = 5 + PA ").to_string(), "grf:fields=5+pa");
    assert_eq!(model("knn:window=1e+3"), model("knn"));
    assert_eq!(model("ht:max-depth=3"), model("ht:max_depth=3,leaves=adaptive"));
    assert_ne!(model("knn:k=3"), model("knn"));
    let nested = model("reset:detector=(adwin:delta=0.01)+mlp:hidden=(8,4)");
    assert_eq!(
        nested.in_full(),
        "reset:detector=(adwin:delta=0.01,every=32)+mlp:hidden=(8,4),rate=0.001,l2=0.0001"
    );
}

#[test]
fn everything_listed_can_be_built_from_its_printed_defaults() {
    let spelled = |listed: &driftlearn::Description| {
        let mut names: Vec<_> = listed.keys.iter().map(|key| key.name).collect();
        names.sort_unstable();
        assert!(names.windows(2).all(|pair| pair[0] != pair[1]), "{} has a key twice", listed.name);
        format!(
            "{}:{}",
            listed.name,
            listed.keys.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
        )
    };
    for learner in ModelSpec::learners() {
        assert_eq!(model(&spelled(&learner)), model(learner.name));
    }
    for stage in ModelSpec::stages() {
        model(&format!("{}+ht", spelled(&stage))).build(&Context::numeric(2)).unwrap();
    }
    for detector in DetectorSpec::all() {
        spelled(&detector).parse::<DetectorSpec>().unwrap().build(1).unwrap();
    }
    for stream in StreamSpec::all() {
        let mut rows = spelled(&stream).parse::<StreamSpec>().unwrap().generator(1).unwrap();
        assert!(rows.next_row().unwrap().is_some());
    }
}

#[test]
fn a_refusal_says_what_is_valid() {
    for (text, message) in [
        ("forest", "there is no model `forest`; choose from majority, no-change, knn"),
        ("knn:size=3", "`knn` has no key `size`; its keys are k, window"),
        ("majority:k=1", "`majority` has no key `k`; it has no keys"),
        ("knn:k=2.5", "`k` of `knn`: expected a whole number from 0, found `2.5`"),
        ("knn:k=0", "`knn`: `k` must be at least 1, got 0"),
        ("knn:k=1,k=2", "`knn` is given `k` twice"),
        ("grf:gamma=nan+pa", "`gamma` of `grf`: expected a finite number"),
        ("ht:leaves=oak", "`leaves` of `ht`: unknown variant `oak`, expected one of `majority`"),
        (
            "reset:detector=smoke+ht",
            "`detector` of `reset`: there is no detector `smoke`; choose from adwin",
        ),
        (
            "mlp:hidden=8,4",
            "expected key=value after `mlp:`, found `4`; a list or a spec goes in brackets",
        ),
        ("scale", "`scale` is a stage and needs a learner after it"),
        ("ht+scale+ht", "`ht` is a learner, so nothing can follow it"),
        ("reset:detector=(ddm+ht", "the brackets in"),
        (&"(".repeat(100_000), "brackets may nest at most"),
        (&"scale+".repeat(100_000), "a spec may join at most"),
    ] {
        let refusal = text.parse::<ModelSpec>().unwrap_err().to_string();
        assert!(refusal.starts_with(message), "{refusal}");
    }
    assert!(
        "sea:at=5"
            .parse::<StreamSpec>()
            .unwrap_err()
            .to_string()
            .contains("needs a stream to drift to")
    );
    assert!(
        "sea:to=(lake)".parse::<StreamSpec>().unwrap_err().to_string().contains("no stream `lake`")
    );
}

#[test]
fn an_unreasonable_size_is_refused_before_it_is_allocated() {
    for text in
        ["grf:calibrate=1e15+pa", "grf:fields=10000+grf:fields=10000+pa", "mlp:hidden=(1e6,1e6)"]
    {
        assert!(
            matches!(model(text).build(&Context::numeric(8)), Err(Error::OverBudget { .. })),
            "{text}"
        );
    }
}

#[test]
fn a_sweep_multiplies_out_its_lists_at_any_depth() {
    for (sweep, expected) in [
        (
            "grf:fields=3|5+pa:c=1e+3|2",
            "grf:fields=3+pa:c=1e+3 grf:fields=3+pa:c=2 grf:fields=5+pa:c=1e+3 grf:fields=5+pa:c=2",
        ),
        ("scale+sgd|pa", "scale+sgd scale+pa"),
        ("mlp:hidden=(8)|(4,4),rate=1", "mlp:hidden=(8),rate=1 mlp:hidden=(4,4),rate=1"),
        ("dwm:base=(ht:grace=1|2)|gnb", "dwm:base=(ht:grace=1) dwm:base=gnb dwm:base=(ht:grace=2)"),
    ] {
        let found = ModelSpec::sweep(sweep).unwrap();
        let expected =
            expected.split(' ').map(|spec| spec.parse::<ModelSpec>().unwrap().to_string());
        assert_eq!(Vec::from_iter(found.iter().map(ToString::to_string)), Vec::from_iter(expected));
    }
    for bad in ["é|(", ")|", "|", "ht:grace=1|", "ht:grace=(1|2", &"a=1|2,".repeat(40)] {
        assert!(ModelSpec::sweep(bad).is_err(), "{bad}");
    }
}

#[test]
fn a_spec_that_is_accepted_can_be_stored() {
    let mut text = String::from("arf:trees=1");
    for _ in 0..10 {
        text = format!("dwm:base=({text})");
        let Ok(spec) = text.parse::<ModelSpec>() else { return };
        assert_eq!(spec.in_full().parse(), Ok(spec));
    }
    panic!("the nesting has no limit");
}

#[test]
fn the_papers_blueprints_are_the_presets() {
    fn answers(mut model: impl Classifier) -> Vec<f64> {
        for row in 0..450 {
            let x = [f64::from(row * 37 % 100), f64::from(row % 7)];
            model.learn_one(&x, usize::from((x[0] > 50.0) != (row > 300))).unwrap();
        }
        let x = driftlearn::stream::ndarray::array![[20.0, 1.0], [55.0, 3.0]];
        model.predict_proba(x.view()).unwrap().into_iter().collect()
    }
    let context = Context::numeric(2);
    let preset = |name: &str| {
        answers(
            format!("{name}:preset=paper").parse::<ModelSpec>().unwrap().build(&context).unwrap(),
        )
    };
    assert_eq!(
        preset("aomsda"),
        answers(aomsda::AomsdaBlueprint::paper().build(&context).unwrap())
    );
    assert_eq!(preset("neve"), answers(neve::NeveBlueprint::paper().build(&context).unwrap()));
}

#[test]
fn an_ensemble_refuses_members_that_must_see_rows_ahead() {
    let spec: ModelSpec = "dwm:base=(neve:variant=pdpms)".parse().unwrap();
    assert!(spec.build(&Context::numeric(2)).unwrap_err().to_string().contains("proactive"));
}
