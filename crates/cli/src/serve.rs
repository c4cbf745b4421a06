//! `driftlearn serve`

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use driftlearn::columns::{Header, Layout};
use driftlearn::eval::Protocol;
use driftlearn::session::{Event, Session};
use driftlearn::stream::TaskKind;
use driftlearn::{AnySession, TaskSpec, report, with_session};
use serde_json::Value;
use serve::{Engine, Reporter, Server, Settings};

use crate::alarms::{self, Alarms};
use crate::checkpointing::{self, Every, Holding, check_is_model, check_target};
use crate::column_flags::ColumnFlags;
use crate::exit::{Usage, tell, warn, with_flags};
use crate::modelling::Modelling;
use crate::scoring::Scoring;
use crate::signals;
use crate::standard::is_standard;
use crate::summary::Report;
use crate::task::{Choice, Labels, settled};

const TOKEN_VARIABLE: &str = "DRIFTLEARN_TOKEN";

/// Answer and learn rows over HTTP, and keep all that was acknowledged
#[derive(Args)]
#[command(
    after_help = "Example:\n  driftlearn serve --checkpoint model.ckpt --target fraud --id order",
    mut_arg("limit", |limit| limit.hide(true)),
    mut_arg("target", |target| target.help("The label's field; a new checkpoint needs it"))
)]
pub struct Serve {
    /// Go on from FILE if it exists; the log of requests is kept beside it
    #[arg(long, value_name = "FILE")]
    checkpoint: PathBuf,
    /// The address and port; any but loopback needs a token, and port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = address)]
    listen: SocketAddr,
    /// A file with the token that every request must have [default: the variable DRIFTLEARN_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    #[command(flatten)]
    modelling: Modelling,
    /// Add every class's probability to the answers
    #[arg(long)]
    probabilities: bool,
    /// Add up to N reasons for each row's answer
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, value_parser = clap::value_parser!(u8).range(..=20))]
    reasons: u8,
    /// Fold the log into the checkpoint after N rows, or a time such as `10s` [default: 500000 rows, or a minute]
    #[arg(long, value_name = "N", value_parser = checkpointing::every)]
    checkpoint_every: Option<Every>,
    #[command(flatten)]
    holding: Holding,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    columns: ColumnFlags,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let first = text.to_socket_addrs().ok().and_then(|mut all| all.next());
    first.ok_or("expected an address and a port, such as 127.0.0.1:8080")
}

impl Serve {
    pub fn execute(self) -> Result<()> {
        if is_standard(&self.checkpoint) {
            bail!(Usage("--checkpoint needs a file".into()));
        }
        if self.scoring.limit.is_some() {
            bail!(Usage("--limit is for files; a server runs until it gets a signal".into()));
        }
        let server = Server::bind(self.listen, self.token()?)?;
        let stop = signals::catch()?;
        let writer = checkpointing::lock(&self.checkpoint)?;
        let stored = loader::load_locked(&writer)?;
        stored.iter().try_for_each(check_is_model)?;
        let choice = self.choose_task(stored.as_ref())?;
        let mut session = match stored {
            Some(stored) => settled(stored, choice)?,
            None if choice.task() == TaskKind::Classify => {
                AnySession::Classes(self.new_session(choice)?)
            }
            None => AnySession::Numbers(self.new_session(choice)?),
        };
        with_session!(&mut session, |one| self.follow_flags(one))?;

        let settings = self.settings(session.protocol(), choice);
        let voice = Voice { alarms: Alarms::default() };
        let engine = Engine::start(writer, session, settings, Box::new(voice))?;
        tell("note", &format!("listening on http://{}", server.address()));
        server.run(engine, stop)?;
        tell("note", &format!("stopped; {} has every request", self.checkpoint.display()));
        signals::take_as_success();
        Ok(())
    }

    fn token(&self) -> Result<Option<String>> {
        let token = match &self.token_file {
            Some(path) => std::fs::read_to_string(path)
                .with_context(|| format!("{}: cannot be read", path.display()))?,
            None => match std::env::var_os(TOKEN_VARIABLE) {
                Some(token) => token.to_string_lossy().into_owned(),
                None => return Ok(None),
            },
        };
        Ok(Some(token.trim().to_owned()))
    }

    /// No label has been seen yet, so a guess is left to the first ones.
    fn choose_task(&self, stored: Option<&AnySession>) -> Result<Choice> {
        let spec = match stored {
            None => self.modelling.spec()?,
            Some(AnySession::Classes(stored)) if stored.layout().task().is_none() => {
                stored.spec().clone()
            }
            Some(stored) => return Ok(Choice::Settled(stored.task())),
        };
        let policy = self.scoring.policy();
        let options = self.columns.options();
        let is_nominal = options.target.is_some_and(|target| options.nominal.contains(&target));
        let seeks_classes =
            policy.positive.is_some() || policy.flag.is_some() || self.probabilities || is_nominal;
        self.modelling.tasking.choose(&[spec], seeks_classes, || Ok(Labels::default()))
    }

    fn new_session<B: TaskSpec>(&self, choice: Choice) -> Result<Session<B>> {
        let Some(target) = self.columns.options().target else {
            let path = self.checkpoint.display();
            bail!(Usage(format!(
                "{path} does not exist yet, so name the label's field with --target"
            )));
        };
        let mut layout = Layout::empty(Some(&target));
        if let Choice::Settled(task) = choice {
            layout.set_task(task);
        }
        let protocol = self.protocol(&Protocol::default());
        self.modelling.new_session((layout, &Header::keyed("")), &protocol, &self.scoring.policy())
    }

    fn follow_flags<B: TaskSpec>(&self, session: &mut Session<B>) -> Result<()> {
        self.modelling.check_against(&self.checkpoint, session)?;
        check_target(&self.checkpoint, session, self.columns.options().target)?;
        if self.probabilities && session.task() == TaskKind::Regress {
            bail!(Usage("--probabilities is for classes, and the model predicts a number".into()));
        }
        Ok(session.adopt(&self.scoring.policy())?)
    }

    fn protocol(&self, usual: &Protocol) -> Protocol {
        self.holding.protocol(self.scoring.protocol(usual))
    }

    fn settings(&self, stored: &Protocol, choice: Choice) -> Settings {
        let mut settings = Settings::default();
        settings.columns = self.columns.options().columns();
        settings.columns.id.clone_from(&self.holding.id);
        settings.columns.weight.clone_from(&self.scoring.weight);
        settings.protocol = Some(self.protocol(stored));
        settings.guesses_task = choice == Choice::Guess;
        settings.probabilities = self.probabilities;
        settings.reasons = self.reasons.into();
        settings.threads = self.modelling.threads.get();
        match self.checkpoint_every {
            Some(Every::Rows(rows)) => settings.checkpoint_every = rows,
            Some(Every::Time(interval)) => settings.checkpoint_interval = interval,
            None => {}
        }
        settings
    }
}

/// Tells of the server in the words of `run`.
struct Voice {
    alarms: Alarms,
}

impl Voice {
    fn report<B: TaskSpec>(&self, session: &Session<B>) -> Report {
        let mut report = Report::of_session(session, &session.summary());
        report.add_alarms(&self.alarms);
        report.add_importance(session);
        report
    }
}

impl Reporter for Voice {
    fn hear(&mut self, event: Event<'_>) {
        match event {
            Event::Warning(notice) => warn(notice),
            Event::Skipped(error) => {
                tell("warning", &format!("skipped {}", with_flags(&error.notice)))
            }
            Event::Alarm(alarm) => {
                self.alarms.add(alarm);
                tell("warning", &alarms::spell(alarm));
            }
            _ => {}
        }
    }

    fn hear_trouble(&mut self, trouble: &str) {
        tell("error", trouble);
    }

    fn summary(&self, session: &AnySession) -> Value {
        with_session!(session, |one| self.report(one).json)
    }

    fn page(&self, session: &AnySession) -> report::Report {
        with_session!(session, |one| {
            let mut page = report::Report::new(format!("{} in service", one.name()));
            page.blocks = self.report(one).page(one, one.summary(), &self.alarms);
            page
        })
    }
}
