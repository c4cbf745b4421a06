//! Holding answers back until their requests are on the disk. All that wait share one sync.

use std::io;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use journal::Syncer;

use crate::answer::Answer;

/// Sends an answer to its client.
pub(crate) type Deliver = Box<dyn FnOnce(Answer) + Send>;

pub(crate) struct Promise {
    pub(crate) syncer: Syncer,
    pub(crate) answer: Answer,
    pub(crate) deliver: Deliver,
}

/// The thread ends with the sender, or at a failure, after which no sync could be trusted.
pub(crate) fn start() -> (Sender<Vec<Promise>>, JoinHandle<io::Result<()>>) {
    let (sender, promises) = channel();
    (sender, std::thread::spawn(move || keep(&promises)))
}

fn keep(promises: &Receiver<Vec<Promise>>) -> io::Result<()> {
    while let Ok(mut group) = promises.recv() {
        group.extend(promises.try_iter().flatten());
        // An earlier file of the log was synced before the next began.
        group.last().map_or(Ok(()), |last| last.syncer.sync())?;
        group.into_iter().for_each(|promise| (promise.deliver)(promise.answer));
    }
    Ok(())
}
