//! What the models really allocate. It is one test, because the allocator counts for all threads.

use std::alloc::System;

use driftlearn::eval::Protocol;
use driftlearn::session::Run;
use driftlearn::sources::{Input, ReadOptions};
use driftlearn::stream::{Batch, Error, Example, LateLabel, Prediction, Predictions};
use driftlearn::{
    Build, BuildRegressor, Classifier, Context, ModelSpec, Regressor, Session, Source, StreamSpec,
};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const BLOCK: usize = 500;

fn rows(spec: &str, count: usize) -> (Context, Batch) {
    let mut source = spec.parse::<StreamSpec>().unwrap().generator(1).unwrap();
    let mut batch = Batch::new(source.schema().width());
    for _ in 0..count {
        let row = source.next_row().unwrap().unwrap();
        batch.push(row.x, row.class.unwrap()).unwrap();
    }
    (Context::new(source.schema()), batch)
}

fn run(
    model: &mut dyn Classifier,
    batch: &Batch,
    blocks: std::ops::Range<usize>,
    answers: &mut Predictions,
) {
    for rows in blocks.map(|block| block * BLOCK..(block + 1) * BLOCK) {
        answers.clear();
        model
            .test_then_train(batch.rows().slice(rows.clone()), &batch.labels()[rows], answers)
            .unwrap();
    }
}

fn every_model() -> Vec<ModelSpec> {
    // Long chunks, so that what is allocated for each is not taken for a cost of every row.
    let learners = ModelSpec::learners().into_iter().map(|learner| {
        let chunk = learner.keys.iter().find(|key| key.about.starts_with("Rows learned at a time"));
        let starts_early = learner.keys.iter().any(|key| key.name == "early_start");
        let start = if starts_early { ",early_start=false" } else { "" };
        chunk.map_or(learner.name.to_owned(), |key| {
            format!("{}:{}=2500{start}", learner.name, key.name)
        })
    });
    let stages = ModelSpec::stages().into_iter().map(|stage| format!("{}+gnb", stage.name));
    learners.chain(stages).map(|spec| spec.parse().unwrap()).collect()
}

fn no_model_allocates_per_row() {
    let noisy = rows("agrawal:function=2,noise=0.05", 60 * BLOCK);
    let plain = rows("stagger", 60 * BLOCK);
    for spec in every_model() {
        // On noise, a model of many trees adds a node every few rows.
        let forests = ["arf", "srp", "levbag", "auto", "learn-"];
        let is_forest = forests.iter().any(|name| spec.to_string().starts_with(name));
        let (context, batch) = if is_forest { &plain } else { &noisy };
        let mut model = spec.build(context).unwrap();
        let mut answers = Predictions::new();
        run(&mut model, batch, 0..20, &mut answers);
        let region = Region::new(ALLOCATOR);
        run(&mut model, batch, 20..60, &mut answers);
        let calls = region.change().allocations + region.change().reallocations;
        // A new node, a longer window or a full chunk allocates; a row does not.
        assert!(calls < 40 * BLOCK / 5, "{spec} allocated {calls} times in {} rows", 40 * BLOCK);
    }
}

fn a_raw_table_is_read_without_allocating_per_row() {
    let line = |row: usize| {
        let day = 1 + row % 28;
        let user = row % 500;
        let label = row % 2;
        format!(
            "2024-03-{day:02} 10:00,u{user},parcel {} of the kind {label},${row}.50,{label}\n",
            row % 301
        )
    };
    let allocations = |rows: usize| {
        let text = format!("time,user,note,amount,y\n{}", String::from_iter((0..rows).map(line)));
        let region = Region::new(ALLOCATOR);
        let mut input = Input::new(text.as_bytes(), "in", &ReadOptions::default(), None).unwrap();
        let spec = "auto".parse().unwrap();
        let layout = input.new_layout().unwrap();
        let protocol = Protocol::default().delay(50);
        let mut session = Session::new(spec, &Context::numeric(0), layout, &protocol).unwrap();
        Run::default().feed(&mut session, &mut input, |_| {}).unwrap();
        region.change().allocations + region.change().reallocations
    };
    // The first rows fill the buffers.
    let further = allocations(30_000) - allocations(20_000);
    assert!(further < 500, "10,000 further rows allocated {further} times");
}

fn no_regressor_allocates_per_row_or_passes_its_budget() {
    const BUDGET: usize = 600_000;
    let mut source = "demand".parse::<StreamSpec>().unwrap().generator(1).unwrap();
    let context = Context::new(source.schema()).with_budget(BUDGET);
    let mut answer = Prediction::new();
    for learner in ModelSpec::regressors() {
        let whole = Region::new(ALLOCATOR);
        let mut model =
            learner.name.parse::<ModelSpec>().unwrap().build_regressor(&context).unwrap();
        let mut allocations_in = |rows: usize| {
            let region = Region::new(ALLOCATOR);
            for _ in 0..rows {
                let row = source.next_row().unwrap().unwrap();
                model.predict_into(row.x.into(), &mut answer).unwrap();
                let late = Some(LateLabel::new(answer.memo(), 0));
                model.learn_example(Example::new(row.x.into(), row.number.unwrap(), late)).unwrap();
            }
            region.change().allocations + region.change().reallocations
        };
        let calls = [8 * BLOCK, 8 * BLOCK].map(&mut allocations_in)[1];
        let held = whole.change().bytes_allocated - whole.change().bytes_deallocated;
        // Ten trees that are often replaced allocate for their new leaves, about once a row in all.
        let is_forest = ["arf", "srp", "levbag"].contains(&learner.name);
        assert!(
            calls < 8 * BLOCK * if is_forest { 4 } else { 1 } / 2 && held <= BUDGET,
            "{}: {calls} calls, {held} bytes",
            learner.name
        );
    }
}

fn reported_sizes_are_close_to_the_heap() {
    let (context, batch) = rows("rbf:features=60,classes=4,noise=0.3", 40 * BLOCK);
    for spec in every_model() {
        let region = Region::new(ALLOCATOR);
        let mut model = spec.build(&context).unwrap();
        run(&mut model, &batch, 0..40, &mut Predictions::new());
        let reported = model.memory_bytes();
        let change = region.change();
        let held = change.bytes_allocated - change.bytes_deallocated;
        assert!(
            reported.abs_diff(held) <= 256 + held / 5,
            "{spec} reports {reported} bytes and holds {held}"
        );
    }
}

fn the_heap_stays_within_a_budget() {
    const BUDGET: usize = 400_000;
    let (context, batch) = rows("rbf:features=20,classes=5,centres=200,noise=0.1", 40 * BLOCK);
    let context = context.with_budget(BUDGET);
    let mut answers = Predictions::new();
    for spec in every_model() {
        let region = Region::new(ALLOCATOR);
        let mut model = match spec.build(&context) {
            Err(Error::OverBudget { needed, .. }) if needed > BUDGET => continue,
            built => built.unwrap(),
        };
        for block in 0..40 {
            run(&mut model, &batch, block..block + 1, &mut answers);
            answers = Predictions::new();
            let held = region.change().bytes_allocated - region.change().bytes_deallocated;
            assert!(held <= BUDGET, "{spec} holds {held} bytes in block {block}");
        }
    }
}

fn wide_rows_are_learned_in_a_megabyte() {
    let (context, batch) = rows("rbf:features=54,classes=7", 4 * BLOCK);
    for spec in ["ht", "hat", "knn", "sam-knn", "arf", "srp", "levbag", "auto"] {
        let mut model = spec
            .parse::<ModelSpec>()
            .unwrap()
            .build(&context.clone().with_budget(1_000_000))
            .unwrap();
        run(&mut model, &batch, 0..4, &mut Predictions::new());
        assert!(model.memory_bytes() <= 1_000_000, "{spec}");
    }
}

#[test]
fn allocation() {
    no_model_allocates_per_row();
    a_raw_table_is_read_without_allocating_per_row();
    no_regressor_allocates_per_row_or_passes_its_budget();
    reported_sizes_are_close_to_the_heap();
    the_heap_stays_within_a_budget();
    wide_rows_are_learned_in_a_megabyte();
}
