//! An explanation in words.

use std::fmt;

use super::{Condition, Connective, Explanation, Predicate, Rule};

/// Of a class's weights, the text shows this many.
const INFLUENCES_SHOWN: usize = 10;

impl Explanation {
    /// One rule in words, such as `IF humidity is high (71 to 93) THEN rain, weight 0.62`.
    pub(crate) fn sentence(&self, rule: &Rule) -> String {
        let conditions: Vec<String> = rule.conditions.iter().map(|one| self.phrase(one)).collect();
        let opening =
            match conditions.join(if self.connective == Connective::Or { " OR " } else { " AND " })
            {
                all if all.is_empty() => "ALWAYS".to_owned(),
                all => format!("IF {all} THEN"),
            };
        let strength = rule
            .strength
            .map_or(String::new(), |strength| format!(", strength {}", rounded(strength, 2)));
        format!(
            "{opening} {}, weight {}{strength}",
            self.class(rule.class),
            rounded(rule.weight, 2)
        )
    }

    fn phrase(&self, Condition { feature, test, .. }: &Condition) -> String {
        let category = |code: usize| {
            let name =
                self.schema.features.get(*feature).and_then(|feature| feature.categories.get(code));
            named(name, "category", code)
        };
        let asked = match test {
            Predicate::Near { term, from, peak, to }
            | Predicate::Within { term, from, top: [peak, _], to } => {
                let digits = digits_to_tell_apart([*from, Some(*peak), *to].into_iter().flatten());
                match [from, to].map(|end| end.map(|end| rounded(end, digits))) {
                    [Some(from), Some(to)] => format!("is {term} ({from} to {to})"),
                    [None, Some(to)] => format!("is {term} (below {to})"),
                    [Some(from), None] => format!("is {term} (above {from})"),
                    [None, None] => format!("is {term}"),
                }
            }
            Predicate::AtMost(limit) => format!("<= {}", rounded(*limit, 6)),
            Predicate::Above(limit) => format!("> {}", rounded(*limit, 6)),
            Predicate::Is(code) => format!("is {}", category(*code)),
            Predicate::IsNot(code) => format!("is not {}", category(*code)),
        };
        format!("{} {asked}", self.feature(*feature))
    }

    fn feature(&self, feature: usize) -> String {
        named(self.schema.features.get(feature).map(|feature| &feature.name), "feature", feature)
    }

    fn class(&self, class: usize) -> String {
        named(self.schema.classes.get(class), "class", class)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rules.iter().try_for_each(|rule| writeln!(f, "{}", self.sentence(rule)))?;
        if let Some(class) = self.otherwise {
            writeln!(f, "OTHERWISE {}", self.class(class))?;
        }
        for all in self.influences.chunk_by(|a, b| a.class == b.class) {
            let shown = all.iter().take(INFLUENCES_SHOWN).map(|one| {
                format!(
                    "{}{} {}",
                    if one.amount > 0.0 { "+" } else { "" },
                    rounded(one.amount, 3),
                    self.feature(one.feature)
                )
            });
            let more = (all.len() > INFLUENCES_SHOWN)
                .then(|| format!("and {} smaller", all.len() - INFLUENCES_SHOWN));
            writeln!(
                f,
                "FOR {}: {}",
                self.class(all[0].class),
                Vec::from_iter(shown.chain(more)).join(", ")
            )?;
        }
        Ok(())
    }
}

/// A name from the input, without the control characters that a terminal would obey.
fn named(name: Option<&String>, noun: &str, number: usize) -> String {
    name.map_or_else(|| format!("{noun} {number}"), |name| name.replace(char::is_control, " "))
}

/// A number with this many significant digits, or all those before the point.
fn rounded(value: f64, digits: usize) -> String {
    let scientific = format!("{value:.0$e}", digits - 1);
    match scientific.parse::<f64>() {
        Ok(short) if short != 0.0 && !(1e-5..1e15).contains(&short.abs()) => format!("{short:e}"),
        Ok(short) if short.fract() != 0.0 => short.to_string(),
        _ => (value.round() + 0.0).to_string(),
    }
}

fn digits_to_tell_apart(rising: impl Iterator<Item = f64> + Clone) -> usize {
    let distinct = |&digits: &usize| {
        let spelled = rising.clone().map(|value| rounded(value, digits));
        spelled.clone().zip(spelled.skip(1)).all(|(a, b)| a != b)
    };
    (3..17).find(distinct).unwrap_or(17)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Feature, Influence, Schema};

    fn schema() -> Schema {
        let features = vec![
            Feature::numeric("humidity"),
            Feature::numeric("pressure"),
            Feature::with_categories("wind", ["west", "ea\nst"]),
        ];
        Schema { classes: vec!["dry".into(), "rain".into()], ..Schema::new(features, "day") }
    }

    #[test]
    fn rules_read_in_the_users_own_names() {
        let near =
            |term: &str, from, peak, to| Predicate::Near { term: term.into(), from, peak, to };
        let tests = [
            near("high", Some(71.0), 80.0, Some(93.0)),
            near("low", None, 1001.0, Some(1009.2)),
            Predicate::Is(1),
        ];
        let conditions =
            tests.into_iter().zip(0..).map(|(test, feature)| Condition::new(feature, test, 0.5));
        let rules = vec![Rule::new(conditions.collect(), 1, 0.6234)];
        let all = Explanation::of_rules(&schema(), rules, Connective::Product, Some(0));
        let rule = "IF humidity is high (71 to 93) AND pressure is low (below 1009) AND wind is ea st THEN rain, weight 0.62";
        assert_eq!(all.to_string(), format!("{rule}\nOTHERWISE dry\n"));
        assert_eq!(
            all.clone().for_row(&[75.5, 990.0, f64::NAN]).to_string(),
            format!("{rule}, strength 0.25\n")
        );
        assert_eq!(all.for_row(&[93.0, 990.0, 1.0]).to_string(), "OTHERWISE dry\n");
    }

    #[test]
    fn weights_are_ranked_by_size_and_for_a_row_by_what_they_add() {
        let weights = [0.5, -2.0, 0.0]
            .into_iter()
            .zip(0..)
            .map(|(weight, feature)| Influence::new(feature, 1, weight));
        let all = Explanation::of_influences(&schema(), weights.collect());
        assert_eq!(all.to_string(), "FOR rain: -2 pressure, +0.5 humidity\n");
        assert_eq!(
            all.for_row(&[10.0, 1.0, 1.0]).to_string(),
            "FOR rain: +5 humidity, -2 pressure\n"
        );
    }

    #[test]
    fn numbers_are_short_but_close_ends_stay_apart() {
        assert_eq!(
            [0.081234, -0.0, 12345.6, 2e-9, 0.9996].map(|value| rounded(value, 3)),
            ["0.0812", "0", "12346", "2e-9", "1"]
        );
        assert_eq!(digits_to_tell_apart([48.1371, 48.1374, 48.2].into_iter()), 6);
    }
}
