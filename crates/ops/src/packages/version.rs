//! One order for semantic versions and Python's.

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    epoch: u64,
    /// With no zeros at its end.
    release: Vec<u64>,
    stage: Stage,
    /// Runs of letters, each with the number that follows.
    suffix: Vec<(String, u64)>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Development,
    Preview,
    Final,
    Post,
}

impl Version {
    pub fn of(text: &str) -> Self {
        let text = text.split_once('+').map_or(text, |(public, _)| public);
        let (epoch, text) = text.split_once('!').unwrap_or(("0", text));
        let (numbers, rest) = split_where(text, |c| !c.is_ascii_digit() && c != '.');
        let mut release: Vec<_> = numbers.split('.').map(|number| number.parse().unwrap_or(0)).collect();
        while release.pop_if(|number| *number == 0).is_some() {}
        let stage = match rest {
            "" => Stage::Final,
            _ if rest.starts_with("post") => Stage::Post,
            _ if rest.starts_with("dev") => Stage::Development,
            _ => Stage::Preview,
        };
        let part = |part: &str| {
            let (letters, digits) = split_where(part, |c| c.is_ascii_digit());
            (letters.to_owned(), digits.parse().unwrap_or(0))
        };
        Self { epoch: epoch.parse().unwrap_or(0), release, stage, suffix: rest.split(['.', '-']).map(part).collect() }
    }

    pub fn is_stable(&self) -> bool {
        self.stage >= Stage::Final
    }

    /// By Cargo's rule: they agree up to the first number that is not zero.
    pub fn is_compatible(&self, other: &Self) -> bool {
        let leading = |version: &Self| version.release.iter().copied().enumerate().find(|(_, number)| *number != 0);
        leading(self) == leading(other)
    }
}

fn split_where(text: &str, found: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(found).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orders_both_schemes() {
        for rising in [
            "0.9.0 1.0.0-alpha 1.0.0-alpha.1 1.0.0-beta.2 1.0.0-beta.11 1.0.0-rc.1 1.0.0 1.2.0+7 1.10.0",
            "1.0.dev1 1.0a2 1.0a10 1.0b1 1.0rc1 1.0 1.0.post1 1.0.1 2024.1 1!0.1",
        ] {
            let versions: Vec<_> = rising.split(' ').map(Version::of).collect();
            assert!(versions.is_sorted_by(|one, next| one < next), "{versions:#?}");
        }
        assert_eq!(Version::of("2.0"), Version::of("2.0.0"));
        assert!(Version::of("0.2.1").is_compatible(&Version::of("0.2.9")));
        assert!(!Version::of("0.2.1").is_compatible(&Version::of("0.3.0")));
    }
}
