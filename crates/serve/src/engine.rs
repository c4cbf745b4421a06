//! The thread that has the session, its log and its checkpoint.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use driftlearn::checkpoint::{self, FileError, Writer};
use driftlearn::columns::{Fault, Notice};
use driftlearn::session::{self, Session};
use driftlearn::{AnySession, TaskSpec, with_session};
use journal::Journal;

use crate::answer::Answer;
use crate::error::{Error, Result};
use crate::limits;
use crate::metrics::EngineCounts;
use crate::reading::{Manner, header};
use crate::recovery::open_keys;
use crate::request::Request;
use crate::saving::{Kept, Saved, Snapshot, save};
use crate::service::Service;
use crate::settings::{Reporter, Settings};
use crate::syncing::{self, Deliver, Promise};
use crate::taking::Failure;

/// After so long without a request, the labels that wait for the next row are learned, so that it need not wait for them.
const PAUSE: Duration = Duration::from_secs(2);
/// The longest that an answer waits for others to share its sync.
const GROUP_TIME: Duration = Duration::from_micros(800);
/// How often an idle engine looks whether a save is due or done.
const TICK: Duration = Duration::from_millis(100);
/// Large rows are saved after so many bytes of them, and a failed save is tried again after so long.
const BYTES_A_SAVE: u64 = 256 << 20;
const RETRY_TIME: Duration = Duration::from_secs(5);

/// Work for the engine. One that is dropped tells its client that the server is not available.
pub(crate) type Job = Box<dyn FnOnce(&mut Engine) -> Result<()> + Send>;

/// A session that is ready to be [served](crate::Server::run).
pub struct Engine {
    pub(crate) service: Service,
    pub(crate) reporter: Box<dyn Reporter>,
    pub(crate) counts: EngineCounts,
    settings: Settings,
    writer: Arc<Writer>,
    folder: PathBuf,
    journal: Journal,
    promises: Sender<Vec<Promise>>,
    /// Those that are not sent yet, and when the work on the first began.
    group: Vec<Promise>,
    group_began: Instant,
    syncing: JoinHandle<io::Result<()>>,
    saving: Option<JoinHandle<Result<Saved, FileError>>>,
    /// When the last save was begun, and the rows since.
    saved_at: Instant,
    unsaved_rows: u64,
    /// The bytes of the log's earlier files that no save has made needless.
    earlier_log_bytes: u64,
    has_failed_to_save: bool,
    has_failed_to_log: bool,
}

fn prepare<B: TaskSpec>(session: &mut Session<B>, settings: &Settings) -> session::Result<()> {
    let protocol = settings.protocol.as_ref().unwrap_or(session.protocol()).clone();
    // Rows are numbered on through restarts, and from 0 after a file.
    if session.current_input().is_some() || protocol != *session.protocol() {
        session.begin_input(&protocol)?;
    }
    if !session.answers_at_once() {
        let cause = "a server answers each row at once, so batches cannot be of several rows";
        return Err(Notice::new(cause).advising("use", "batch", "1").fault(Fault::Options).into());
    }
    session.set_threads(settings.threads);
    let intake = session.open(&header(), &settings.columns)?;
    session.check_protocol(&intake.binding)
}

impl Engine {
    /// Saves the session, and starts its log. Any earlier log must have been [recovered](crate::recover).
    ///
    /// Fails if the settings do not fit the session, or if either cannot be written.
    pub fn start(
        writer: Writer,
        mut session: AnySession,
        settings: Settings,
        reporter: Box<dyn Reporter>,
    ) -> Result<Self> {
        if checkpoint::has_log(writer.path()) {
            return Err(checkpoint::Error::BehindItsLog.at(writer.path()).into());
        }
        let kept = Kept::take_from(&mut session, &writer)?.unwrap_or_default();
        open_keys(&mut session, &writer)?;
        with_session!(&mut session, |one| prepare(one, &settings))?;
        let mut service = Service::new(session, Manner::of(&settings), kept.receipts.into())?;
        // Entries are numbered from the clock, so that a log fits no other checkpoint.
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_nanos() as u64);
        let next_entry = kept.next_entry.max(now);
        save(&mut service, next_entry, &writer)?;
        let folder = checkpoint::log_of(writer.path());
        let journal = Journal::create(&folder, next_entry)
            .map_err(|error| Error::Log(folder.clone(), error))?;
        let (promises, syncing) = syncing::start();
        Ok(Self {
            service,
            reporter,
            counts: EngineCounts::default(),
            settings,
            writer: Arc::new(writer),
            folder,
            journal,
            promises,
            group: Vec::new(),
            group_began: Instant::now(),
            syncing,
            saving: None,
            saved_at: Instant::now(),
            unsaved_rows: 0,
            earlier_log_bytes: 0,
            has_failed_to_save: false,
            has_failed_to_log: false,
        })
    }

    /// Works until no more jobs can come, and saves. After a failure it does not, and the log has all.
    pub(crate) fn run(mut self, jobs: &Receiver<Job>) -> Result<()> {
        let mut idle_since = Some(Instant::now());
        while !self.syncing.is_finished() {
            match self.next_job(jobs) {
                Ok(job) => {
                    let entry = self.journal.next();
                    job(&mut self)?;
                    if self.journal.next() > entry {
                        idle_since = Some(Instant::now());
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if idle_since.take_if(|since| since.elapsed() > PAUSE).is_some() {
                self.catch_up()?;
            }
            self.tend_saves()?;
        }
        self.finish()
    }

    /// A sync takes as much work as several rows, so answers are gathered for as long as more requests are waiting.
    fn next_job(&mut self, jobs: &Receiver<Job>) -> Result<Job, RecvTimeoutError> {
        if self.group_began.elapsed() < GROUP_TIME
            && let Ok(job) = jobs.try_recv()
        {
            return Ok(job);
        }
        self.send_group();
        let job = jobs.recv_timeout(TICK);
        self.group_began = Instant::now();
        job
    }

    fn send_group(&mut self) {
        if !self.group.is_empty() {
            // If the other thread has failed, the engine ends next.
            let _ = self.promises.send(std::mem::take(&mut self.group));
        }
    }

    fn catch_up(&mut self) -> Result<()> {
        let has_labels = with_session!(&self.service.session, |one| one.has_reported()
            && one.key_column().is_none());
        if has_labels { self.take(Request::CATCH_UP, Box::new(drop)) } else { Ok(()) }
    }

    pub(crate) fn log_bytes(&self) -> u64 {
        self.earlier_log_bytes + self.journal.file_bytes()
    }

    /// Why it cannot keep what it is sent, if so.
    pub(crate) fn trouble(&self) -> Option<&'static str> {
        let log = self.has_failed_to_log.then_some("the log cannot be written");
        log.or(self.has_failed_to_save.then_some("the checkpoint cannot be saved"))
    }

    pub(crate) fn take(&mut self, request: Request<'_>, deliver: Deliver) -> Result<()> {
        let is_log_full = self.log_bytes() > limits::LOG_BYTES;
        let entry = self.journal.next();
        let mut log = || match is_log_full {
            true => Err(io::Error::other("it has reached its limit of 1 GiB")),
            false => request.append_to(&mut self.journal),
        };
        match self.service.take(request, &mut log, &mut *self.reporter) {
            Ok(taken) => {
                self.has_failed_to_log &= self.journal.next() == entry;
                self.unsaved_rows += taken.new_rows;
                self.counts.repeated_rows += taken.repeated_rows;
                if taken.is_promise {
                    let syncer = self.journal.syncer();
                    self.group.push(Promise { syncer, answer: taken.answer, deliver });
                } else {
                    deliver(taken.answer);
                }
            }
            Err(Failure::Refused(refusal)) => deliver(refusal),
            Err(Failure::Unlogged(cause)) => {
                if !std::mem::replace(&mut self.has_failed_to_log, true) {
                    self.reporter.hear_trouble(&format!(
                        "{}: cannot be written: {cause}",
                        self.folder.display()
                    ));
                }
                deliver(Answer::unavailable(&format!(
                    "nothing was taken, because the log cannot be written: {cause}"
                )));
            }
            Err(Failure::Fatal(error)) => return Err(error.into()),
        }
        Ok(())
    }

    fn is_save_due(&self) -> bool {
        let waited = self.saved_at.elapsed();
        if self.has_failed_to_save || (self.has_failed_to_log && self.log_bytes() > 0) {
            return waited > RETRY_TIME;
        }
        self.unsaved_rows >= self.settings.checkpoint_every.get()
            || self.log_bytes() > BYTES_A_SAVE
            || (self.log_bytes() > 0 && waited > self.settings.checkpoint_interval)
    }

    fn tend_saves(&mut self) -> Result<()> {
        if self.saving.as_ref().is_some_and(JoinHandle::is_finished) {
            self.end_save()?;
        }
        if self.saving.is_some() || !self.is_save_due() {
            return Ok(());
        }
        self.send_group();
        let bytes = self.journal.file_bytes();
        self.journal.syncer().sync().map_err(|error| Error::Log(self.folder.clone(), error))?;
        // On a full disk the log goes on in the same file, and the save will tell of it.
        if self.journal.start_file().is_ok() {
            self.earlier_log_bytes += bytes;
        }
        let snapshot = Snapshot::of(&mut self.service, self.journal.next())?;
        self.saving = Some(snapshot.save_aside(Arc::clone(&self.writer)));
        self.saved_at = Instant::now();
        self.unsaved_rows = 0;
        Ok(())
    }

    fn end_save(&mut self) -> Result<()> {
        let Some(saving) = self.saving.take() else { return Ok(()) };
        match joined(saving) {
            Ok(saved) => {
                saved.confirm(&mut self.service)?;
                self.counts.saves += 1;
                self.has_failed_to_save = false;
                self.earlier_log_bytes = 0;
                if let Err(cause) = self.journal.drop_before(saved.next_entry) {
                    self.reporter.hear_trouble(&format!("{}: {cause}", self.folder.display()));
                }
            }
            Err(error) => {
                if !std::mem::replace(&mut self.has_failed_to_save, true) {
                    self.reporter
                        .hear_trouble(&format!("{error}; the log keeps the requests meanwhile"));
                }
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.end_save()?;
        let Self { mut service, writer, folder, journal, promises, syncing, .. } = self;
        let of_log = |error| Error::Log(folder.clone(), error);
        drop(promises);
        joined(syncing).and_then(|()| journal.syncer().sync()).map_err(of_log)?;
        save(&mut service, journal.next(), &writer)?;
        drop(journal);
        journal::remove(&folder).map_err(of_log)
    }
}

pub(crate) fn joined<T>(thread: JoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine").field("folder", &self.folder).finish_non_exhaustive()
    }
}
